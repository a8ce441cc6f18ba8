package io.github.poolsizing.actuate;

import io.github.poolsizing.tuning.PoolStatus;
import io.github.poolsizing.tuning.PoolTuner;
import io.github.poolsizing.tuning.Pools;
import java.util.Map;
import java.util.TreeMap;

/** What the health contributor says of each pool, from memory and free of Boot's health types, which moved in 4. */
public final class HealthDetails {

    /** One pool. */
    public record Detail(String verdict, String message, String action, int size, int active, int waiting) {}

    private HealthDetails() {}

    public static Map<String, Detail> of(Pools pools) {
        Map<String, Detail> details = new TreeMap<>();
        for (PoolTuner tuner : pools.managed()) {
            PoolStatus status = tuner.status();
            details.put(
                    tuner.name(),
                    new Detail(
                            status.verdict().code().name(),
                            status.verdict().message(),
                            status.verdict().action(),
                            status.size(),
                            tuner.pool().gate().active(),
                            tuner.pool().waiting()));
        }
        return details;
    }
}
