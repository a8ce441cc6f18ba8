package io.github.poolsizing.actuate;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.annotation.DeleteOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.jmx.annotation.EndpointJmxExtension;

/** The endpoint's writes over JMX. Each returns the pool's report, or null for an unknown name. */
@EndpointJmxExtension(endpoint = PoolSizingEndpoint.class)
public final class PoolSizingJmxWrites {

    private final PoolSizingEndpoint endpoint;

    public PoolSizingJmxWrites(PoolSizingEndpoint endpoint) {
        this.endpoint = endpoint;
    }

    @WriteOperation
    public @Nullable PoolReport pin(@Selector String pool, String size) {
        return endpoint.steer(pool, size, null);
    }

    @WriteOperation
    public @Nullable PoolReport switchMode(@Selector String pool, String mode) {
        return endpoint.steer(pool, null, mode);
    }

    @DeleteOperation
    public @Nullable PoolReport undo(@Selector String pool) {
        return endpoint.undo(pool);
    }
}
