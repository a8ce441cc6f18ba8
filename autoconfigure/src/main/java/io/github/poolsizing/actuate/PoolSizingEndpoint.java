package io.github.poolsizing.actuate;

import io.github.poolsizing.tuning.Pools;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;

/** {@code /actuator/poolsizing}. It answers from memory, so it works when the pool or the database does not. */
@Endpoint(id = "poolsizing")
public final class PoolSizingEndpoint {

    /** Every pool by name. */
    public record Report(Map<String, PoolReport> pools) implements OperationResponseBody {}

    private final Pools pools;

    public PoolSizingEndpoint(Pools pools) {
        this.pools = pools;
    }

    @ReadOperation
    public Report pools() {
        Map<String, PoolReport> reports = new TreeMap<>();
        pools.unmanaged().forEach((name, reason) -> reports.put(name, PoolReport.unmanaged(reason)));
        pools.managed().forEach(tuner -> reports.put(tuner.name(), PoolReport.of(tuner)));
        return new Report(reports);
    }

    /** Null, and so 404, for an unknown name. */
    @ReadOperation
    public @Nullable PoolReport pool(@Selector String pool) {
        String reason = pools.unmanaged().get(pool);
        return reason != null
                ? PoolReport.unmanaged(reason)
                : pools.find(pool).map(PoolReport::of).orElse(null);
    }
}
