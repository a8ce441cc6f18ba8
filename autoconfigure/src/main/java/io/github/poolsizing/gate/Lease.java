package io.github.poolsizing.gate;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.sql.Connection;
import org.jspecify.annotations.Nullable;

/** The right to hold one connection, from admission to return. Its holder reports here what the connection does. */
public final class Lease {

    /** The depth of the starter's own queries, which are left out of every figure. */
    static final int OWN = 0;

    /** Has no connection yet. */
    static final int ADMITTED = 0;

    /** Has a connection, and has yet to send its first statement. */
    static final int STARTING = 1;

    static final int IN_STATEMENT = 2;
    static final int OUTSIDE_SQL = 3;

    private static final VarHandle PHASE;

    static {
        try {
            PHASE = MethodHandles.lookup().findVarHandle(Lease.class, "phase", int.class);
        } catch (ReflectiveOperationException e) {
            throw new ExceptionInInitializerError(e);
        }
    }

    final Borrower borrower;

    /** 1 for a first borrow, more where the thread already holds connections. */
    final int depth;

    /** As {@link Flow#of} gives it. */
    final Object flow;

    /** Looked up when a queue first needs it. Guarded by the gate's lock. */
    @Nullable
    FlowAccount account;

    // Written before the lease enters the table.
    LeaseTable.@Nullable Slot slot;
    long admittedAt;
    long waited;
    int position;
    boolean countedOnly;

    /** Whether it was admitted with no queue, and with a connection idle for it. */
    boolean direct;

    // Published by the phase.
    volatile int phase;
    long phaseSince;

    @Nullable
    Connection connection;

    // The holder's own. Other threads read them without synchronisation, and only to notice something a moment later.
    @Nullable
    Lease outer;

    @Nullable
    Throwable stack;

    @Nullable
    Flow request;

    int number;
    boolean failed;
    private boolean excused;
    private Thread user;
    private int uses;

    Lease(Borrower borrower, int depth, Object flow) {
        this.borrower = borrower;
        this.depth = depth;
        this.flow = flow;
        this.user = borrower.thread;
    }

    /** Notes that the calling thread is using the connection. */
    public void touch() {
        uses++;
        Thread current = Thread.currentThread();
        if (user != current) {
            user = current;
        }
    }

    public void statementStarted() {
        touch();
        enterPhase(IN_STATEMENT, borrower.gate.clock.nanos());
    }

    public void statementEnded() {
        phase = OUTSIDE_SQL;
        borrower.gate.admission.statementEnded();
    }

    /** Notes whether the latest statement failed. A borrow that ends on a failure is not counted as throughput. */
    public void failed(boolean failed) {
        this.failed = failed;
    }

    /**
     * Call just before the connection goes back to the pool. A lease that only counts ends here, since the pool may lend
     * the connection again at once and the count must not show both.
     */
    public void returning() {
        touch();
        if (countedOnly) {
            release();
        }
    }

    /** From any thread, any number of times. */
    public void release() {
        borrower.gate.release(this);
    }

    /** Nanoseconds spent in the queue. */
    public long waited() {
        return waited;
    }

    /** How many leases were out once this one was admitted, and so how many connections the pool needs. */
    public int position() {
        return position;
    }

    /** The thread that used the connection last. */
    public Thread thread() {
        return user;
    }

    /** A number that changes whenever a statement is made or run. */
    public int uses() {
        return uses;
    }

    /** How many borrows its borrower has made since this one. */
    public int borrowsSince() {
        return borrower.borrows - number;
    }

    /** Where it was borrowed, if the {@link Tracer} took note. */
    public @Nullable Throwable stack() {
        return stack;
    }

    /** Equal for the leases of one route, or of one group of threads. A route's {@code toString} names it. */
    public Object flowKey() {
        return Flow.key(flow);
    }

    /** Marks a lease that is no part of what its thread does from now on. The gate counts it all the same. */
    public void excuse() {
        excused = true;
    }

    public boolean excused() {
        return excused;
    }

    /** Whether a statement, a commit or a fetch is under way at this instant. */
    public boolean inStatement() {
        return phase == IN_STATEMENT;
    }

    public boolean handedOff() {
        return user != borrower.thread;
    }

    public boolean returned() {
        return slot == null || slot.get() != this;
    }

    /** For a change that can make no waiter admissible, and so needs no fence. */
    void enterPhase(int next, long now) {
        phaseSince = now;
        PHASE.setRelease(this, next);
    }

    /** False once it is back, with another thread, or left behind by a request, as a stream under open-in-view is. */
    boolean withItsThread() {
        return !returned() && !handedOff() && (request == null || !request.ended);
    }

    boolean own() {
        return depth == OWN;
    }
}
