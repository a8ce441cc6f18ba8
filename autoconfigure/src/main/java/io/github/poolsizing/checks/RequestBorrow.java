package io.github.poolsizing.checks;

import io.github.poolsizing.gate.Lease;
import io.github.poolsizing.settings.Check;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A connection that a web request has borrowed. */
final class RequestBorrow {

    private static final String HELD =
            " borrowed a connection of pool '%s' that was still out after the request had ended.";

    private static final String REMEDY =
            "Close the connection, or the stream that holds it, on every path, as try-with-resources does.";

    private final CheckedPool pool;
    private final Lease lease;
    private final RouteTracing tracing;
    private final @Nullable Throwable stack;
    private volatile @Nullable Long requestEndedAt;

    /** Call on the thread that borrows, while it does so. */
    RequestBorrow(CheckedPool pool, Lease lease, RouteTracing tracing) {
        this.pool = pool;
        this.lease = lease;
        this.tracing = tracing;
        this.stack = (pool.fails() || tracing.spend()) && lease.stack() == null ? new Throwable() : lease.stack();
    }

    boolean fails() {
        return pool.fails();
    }

    /** Whether it is back in the pool, or another thread has taken it over. */
    boolean settled() {
        return lease.returned() || lease.handedOff();
    }

    /** The thread goes on to other requests, which are not to be blamed for this connection. */
    void leaveThread() {
        lease.excuse();
    }

    void requestEnded() {
        requestEndedAt = System.nanoTime();
    }

    boolean overdue() {
        Long ended = requestEndedAt;
        return ended != null && System.nanoTime() - ended > RequestCheck.GRACE.toNanos();
    }

    /** Records it as a leak. Returns what {@code fail} has to throw. */
    Optional<CheckFailedException> leaked() {
        String held = HELD.formatted(pool.name());
        if (stack == null) {
            tracing.leakedWithoutStack();
            String route = lease.flowKey().toString();
            return pool.record(new Offence(
                    Check.HELD_AFTER_REQUEST,
                    route,
                    "A request for " + route + held + " The route's next borrows are traced to find the line.",
                    REMEDY,
                    () -> settled() || tracing.placeKnown()));
        }
        tracing.leakedWithStack();
        StackTraceElement borrower = pool.site(stack).caller();
        Optional<CheckFailedException> failure = pool.record(
                Offence.in(borrower, Check.HELD_AFTER_REQUEST, CallSite.line(borrower) + held, REMEDY, this::settled));
        failure.ifPresent(exception -> exception.setStackTrace(stack.getStackTrace()));
        return failure;
    }
}
