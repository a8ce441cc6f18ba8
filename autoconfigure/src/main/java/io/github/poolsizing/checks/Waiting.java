package io.github.poolsizing.checks;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Polls for what nobody signals. Only {@code fail} ever waits. */
final class Waiting {

    private static final long STEP = Duration.ofMillis(5).toNanos();

    private Waiting() {}

    /** An interrupt ends the wait, and stays set. */
    static void whileTrue(BooleanSupplier condition, Duration atMost) {
        long start = System.nanoTime();
        while (condition.getAsBoolean()
                && System.nanoTime() - start < atMost.toNanos()
                && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(STEP);
        }
    }
}
