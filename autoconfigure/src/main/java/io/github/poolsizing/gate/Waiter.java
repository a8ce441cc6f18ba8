package io.github.poolsizing.gate;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A caller in the queue. Its answer is written under the gate's lock and published by {@link #answered}. */
final class Waiter {

    final Lease lease;
    final long arrivedAt;
    final long timeout;

    /** Whether it is the first borrow of a web request, and how long that request had waited for its thread. */
    final boolean refusable;

    private final long waitedBefore;

    long ticket;

    /** Null unless it is a first borrow of the application that has joined the queue. */
    @Nullable
    FlowAccount flow;

    /** Why it was refused early. */
    String cause = "";

    /** How many statements the gate had seen end when this caller joined the queue. */
    long statementsBefore;

    /** Whether others were waiting when it arrived, or the whole baseline was out. */
    boolean foundQueue;

    /** Whether, and since when, later callers have gone ahead while it was next. */
    boolean overtaken;

    long overtakenAt;

    /** Whether it shows in the figures, which leave out the starter's own and those admitted at once. */
    boolean counted;

    /** Links those who were answered while the lock was held once, without allocating. */
    @Nullable
    Waiter nextToWake;

    NotAdmittedException.@Nullable Reason refusal;
    volatile boolean answered;

    Waiter(Lease lease, long arrivedAt, long timeout) {
        this(lease, arrivedAt, timeout, null);
    }

    Waiter(Lease lease, long arrivedAt, long timeout, @Nullable Flow request) {
        this.refusable = request != null && request.refusable && lease.depth == 1;
        this.waitedBefore = refusable && request != null ? request.waitedBefore : 0;
        this.lease = lease;
        this.arrivedAt = arrivedAt;
        this.timeout = timeout;
    }

    /** For a first borrow in the queue. */
    FlowAccount account() {
        return Objects.requireNonNull(flow);
    }

    long waitedInAll(long now) {
        return waitedBefore + now - arrivedAt;
    }

    int depth() {
        return lease.depth;
    }
}
