package io.github.poolsizing.gate;

import org.jspecify.annotations.Nullable;

/** A caller in the queue. Its answer is written under the gate's lock and published by {@link #answered}. */
final class Waiter {

    /** The depth given to the starter's own queries and to health checks, which puts them first. */
    static final int OWN = Integer.MAX_VALUE;

    final Borrower borrower;
    final boolean own;
    final long arrived = System.nanoTime();

    /** Changed only by the waiter's own thread, under the lock and while it is out of the queue. */
    int depth;

    /** Written by the waiter's own thread, under the lock, and only while parents are known. */
    @Nullable
    Family family;

    long ticket;
    boolean counted;
    long grantedAt;
    boolean beyondLimit;
    Refusal.@Nullable Kind refusal;
    volatile boolean answered;

    Waiter(Borrower borrower, int depth) {
        this.borrower = borrower;
        this.depth = depth;
        this.own = depth == OWN;
    }

    /** A health check that waits out the queue gets a busy instance restarted. The class moves between Boot versions. */
    static boolean isHealthCheck() {
        return StackWalker.getInstance()
                .walk(frames -> frames.limit(40)
                        .anyMatch(frame -> frame.getClassName().endsWith(".DataSourceHealthIndicator")));
    }
}
