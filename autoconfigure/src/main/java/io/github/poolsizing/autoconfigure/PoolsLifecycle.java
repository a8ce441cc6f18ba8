package io.github.poolsizing.autoconfigure;

import io.github.poolsizing.tuning.Pools;
import org.springframework.context.SmartLifecycle;

/** Tunes from before the first request or message until after the last. */
final class PoolsLifecycle implements SmartLifecycle {

    private final Pools pools;

    PoolsLifecycle(Pools pools) {
        this.pools = pools;
    }

    @Override
    public void start() {
        pools.start();
    }

    @Override
    public void stop() {
        pools.stop();
    }

    @Override
    public boolean isRunning() {
        return pools.running();
    }

    /** After phase 0, where Boot suspends a pool for a checkpoint, and long before web servers and listeners. */
    @Override
    public int getPhase() {
        return 1;
    }
}
