package io.github.poolsizing.gate;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.WeakReference;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The right to hold one connection, from admission to return. Its holder reports here what the connection does. */
public final class Lease {

    /** The depth of the starter's own queries, which are left out of every figure. */
    static final int OWN = 0;

    // The phases. One that left the queue is CONNECTING until it has a connection, and any is STARTING until its first
    // statement.
    static final int STARTING = 0;
    static final int CONNECTING = 1;
    static final int IN_STATEMENT = 2;
    static final int PAUSED = 3;

    /** Added to a phase that has lasted too long to count against the limit. */
    static final int OVERDUE = 4;

    private static final int RETURNED = 8;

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

    /** The account that counts it as held. Written under the gate's lock. */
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

    private volatile int phase;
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
    private @Nullable WeakReference<Connection> handle;
    private int unwrappedAt = -1;
    private boolean excused;
    private Thread user;
    private int uses;
    private volatile @Nullable StatementWatch watch;

    Lease(Borrower borrower, int depth, Object flow) {
        this.borrower = borrower;
        this.depth = depth;
        this.flow = flow;
        this.user = borrower.thread;
    }

    /** Notes the object that the application gets, and by which alone it can return the connection. */
    public void handedOut(Connection wrapper) {
        handle = new WeakReference<>(wrapper);
    }

    /** Whether the garbage collector has found that the application no longer refers to that object. */
    public boolean unreachable() {
        WeakReference<Connection> given = handle;
        return given != null && given.refersTo(null);
    }

    /** Notes that the application has taken the driver's own connection. One that it {@code mayKeep} is never lost. */
    public void unwrapped(boolean mayKeep) {
        handle = mayKeep ? null : handle;
        unwrappedAt = uses;
    }

    /** Whether its latest use was to take the driver's own connection, so that what it does now cannot be seen. */
    public boolean unseen() {
        return unwrappedAt == uses;
    }

    /** Notes that the calling thread is using the connection. */
    public void touch() {
        uses++;
        Thread current = Thread.currentThread();
        if (user != current) {
            user = current;
        }
    }

    /** As {@link #statementStarted()}, for a statement whose text is known. Throws what the watch throws. */
    public void statementStarted(String sql) {
        StatementWatch told = watch;
        if (told == null && !own()) {
            told = borrower.gate.watches.apply(this);
            watch = told;
        }
        if (told != null) {
            told.started(sql);
        }
        statementStarted();
    }

    /** Null before the first statement, and after the return. */
    public @Nullable StatementWatch watch() {
        return watch;
    }

    public void statementStarted() {
        touch();
        phaseSince = borrower.gate.clock.nanos();
        enter(own() ? STARTING : IN_STATEMENT);
    }

    public void statementEnded() {
        enter(own() ? STARTING : PAUSED);
        borrower.gate.admission.statementEnded();
        StatementWatch told = watch;
        if (told != null) {
            told.ended();
        }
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
        StatementWatch told = watch;
        if (told != null) {
            watch = null;
            told.returned();
        }
        if (countedOnly) {
            release();
        }
    }

    /** Returns what to throw for a call that the driver has failed. */
    public SQLException threw(SQLException failure, boolean commit) {
        return borrower.gate.failureListener.heard(this, failure, commit);
    }

    /** The pool's connection, from when it is lent until it is back. */
    public @Nullable Connection connection() {
        return connection;
    }

    /** From any thread, any number of times. */
    public void release() {
        borrower.gate.release(this);
    }

    /** Nanoseconds spent in the queue. */
    public long waited() {
        return waited;
    }

    /** When the caller asked for it, by the gate's clock. */
    public long askedAt() {
        return admittedAt - waited;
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
        return (phase & ~OVERDUE) == IN_STATEMENT;
    }

    public boolean handedOff() {
        return user != borrower.thread;
    }

    /** Whether the thread of its web request has gone on to other work, and no other has used it since. */
    public boolean outlivedRequest() {
        return request != null && request.ended && !handedOff();
    }

    public boolean returned() {
        return slot == null || slot.get() != this;
    }

    /** Whether it runs a statement, or is about to run its first. */
    boolean inSql() {
        return inStatement() || phase == STARTING;
    }

    /** Under a suspension it is the hold that is overdue, and so it stays overdue in the next phase. */
    void enter(int next) {
        for (int from = phase; from != RETURNED; from = phase) {
            boolean overdue =
                    from >= OVERDUE && borrower.gate.admission.rules.limits().suspended();
            if (move(from, overdue ? next | OVERDUE : next)) {
                return;
            }
        }
    }

    void markIfOverdue(GateLimits limits, long now) {
        int from = phase;
        if (connection != null && from != CONNECTING && from != RETURNED) {
            long age = now - (limits.suspended() ? admittedAt : phaseSince);
            move(from, age > limits.overdueAfter().toNanos() ? from | OVERDUE : from & ~OVERDUE);
        }
    }

    /** Ends the last phase and returns it. For every caller but the first it returns -1. */
    int end() {
        int last = (int) PHASE.getAndSet(this, RETURNED);
        return last == RETURNED ? -1 : last;
    }

    /** Atomic, since a review or a close on another thread may race with the holder. */
    private boolean move(int from, int to) {
        boolean moved = from == to || PHASE.compareAndSet(this, from, to);
        if (moved && from != to) {
            borrower.gate.admission.counts.count(from, -1);
            borrower.gate.admission.counts.count(to, 1);
        }
        return moved;
    }

    /** False once it is back, with another thread, or left behind by a request, as a stream under open-in-view is. */
    boolean withItsThread() {
        return !returned() && !handedOff() && (request == null || !request.ended);
    }

    boolean own() {
        return depth == OWN;
    }
}
