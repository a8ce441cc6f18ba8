package io.github.poolsizing.sample.benchmark;

import java.time.Duration;

/** How requests arrive. */
interface Traffic {

    /** Puts the pool under load for a window, and returns once every request is answered. */
    Figures run(Pool pool, Duration window) throws InterruptedException;
}
