package io.github.poolsizing.checks;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** Allows the stacks of a flow's first offences, and then one a second. */
final class StackBudget {

    static final int BURST = 50;

    private static final long INTERVAL = Duration.ofSeconds(1).toNanos();
    private static final long UNUSED = Long.MIN_VALUE;

    /** When the whole burst will be available again. */
    private final AtomicLong fullAt = new AtomicLong(UNUSED);

    boolean spend(long now) {
        while (true) {
            long full = fullAt.get();
            long owed = full == UNUSED ? 0 : Math.max(0, full - now);
            if (owed > (BURST - 1) * INTERVAL) {
                return false;
            }
            if (fullAt.compareAndSet(full, now + owed + INTERVAL)) {
                return true;
            }
        }
    }
}
