package io.github.poolsizing.gate;

import io.github.poolsizing.gate.NotAdmittedException.Reason;
import java.lang.ref.WeakReference;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Stands before a pool and lends the right to hold a connection. New limits apply to the very next borrow, which a
 * pool's own maximum does not.
 */
public final class Gate {

    /** A pool is stalled when callers wait and no connection has come back for this long. */
    public static final Duration STALL = Duration.ofMillis(100);

    /** HikariCP lends a connection that was in use this recently without testing it, so there is no wait to time. */
    private static final long UNTESTED = Duration.ofMillis(100).toNanos();

    final GateClock clock;
    final Admission admission;
    volatile FailureListener failureListener = (lease, failure, commit) -> failure;

    private final IntSupplier open;
    private final Predicate<Connection> closed;
    private final LeaseTable leases;
    private final LeaseCounts counts;
    private final GateStatistics statistics;
    private final Tracer tracer = new Tracer();

    /** Weak, so that a container's thread keeps none of our classes after a redeploy. A lease keeps its borrower. */
    @SuppressWarnings("ThreadLocalUsage") // Depth is counted per pool.
    private final ThreadLocal<@Nullable WeakReference<Borrower>> borrowers = new ThreadLocal<>();

    volatile Function<Lease, @Nullable StatementWatch> watches = lease -> null;
    private volatile @Nullable BorrowListener listener;

    /** Every borrow reads it, so it is not volatile. It is set before the borrows that it is meant for. */
    private boolean tellsEveryBorrow;

    /**
     * Creates a gate that only counts until it is given limits.
     *
     * @param open how many connections the pool has open; asked on every borrow
     * @param closed whether a lent connection is known to be closed; asked on any thread, so it must not block
     */
    public Gate(GateClock clock, IntSupplier open, Predicate<Connection> closed) {
        this.clock = clock;
        this.open = open;
        this.closed = closed;
        this.admission = new Admission(clock, open);
        this.leases = admission.leases;
        this.counts = admission.counts;
        this.statistics = admission.statistics;
    }

    /** Sets who hears of nested borrows and of those in web requests, or with {@code everyBorrow} of all. */
    public void tellBorrowsTo(BorrowListener listener, boolean everyBorrow) {
        this.tellsEveryBorrow = everyBorrow;
        this.listener = listener;
    }

    /** Sets what makes the watch of each borrow, at its first statement. */
    public void watchStatementsWith(Function<Lease, @Nullable StatementWatch> watches) {
        this.watches = watches;
    }

    public void tellFailuresTo(FailureListener listener) {
        failureListener = listener;
    }

    /** The longest that the pool has owed a connection to a caller who was admitted, in nanoseconds. */
    public long longestWithoutConnection() {
        long now = clock.nanos();
        List<Lease> owed = admitted() == 0 ? List.of() : leases.matching(lease -> lease.connection == null);
        return owed.stream()
                .filter(lease -> !lease.returned())
                .mapToLong(lease -> now - lease.admittedAt)
                .max()
                .orElse(0);
    }

    /** Call before a borrow that may be nested, while it has taken nothing. Throws what the listener throws. */
    public void announceNesting() {
        BorrowListener told = listener;
        if (told != null && borrower().held() > 0) {
            told.aboutToNest();
        }
    }

    /** The leases whose open connections the calling thread holds, the latest first. */
    public List<Lease> held() {
        if (admitted() == 0) {
            return List.of();
        }
        List<Lease> held = new ArrayList<>(0);
        for (Lease lease = borrower().latest; lease != null; lease = lease.outer) {
            Connection connection = lease.connection;
            if (connection != null && !lease.returned() && !lease.handedOff() && !closed.test(connection)) {
                held.add(lease);
            }
        }
        return held;
    }

    /** A turn if the caller can have it and an idle connection at once, as is usual. Otherwise null. */
    public @Nullable Lease tryAcquire() {
        Borrower borrower = borrower();
        if (borrower.held() > 0) {
            return null;
        }
        Lease lease = newLease(borrower, 1);
        return admission.tryEnter(lease) ? taken(lease) : null;
    }

    public Lease acquire(long timeoutNanos) throws NotAdmittedException, InterruptedException {
        return acquire(timeoutNanos, () -> {});
    }

    /**
     * Waits for a turn, and first runs {@code waits} if it has to. The lease must be released, whether or not a
     * connection follows.
     */
    public Lease acquire(long timeoutNanos, Runnable waits) throws NotAdmittedException, InterruptedException {
        Lease lease = newLease();
        if (lease.depth > 1 || !(admission.tryEnter(lease) || enterShortly(lease))) {
            await(new Waiter(lease, clock.nanos(), timeoutNanos), waits);
        }
        return taken(lease);
    }

    /** A turn for the starter's own query, ahead of the queue. */
    public Lease acquireOwn(Duration timeout) throws NotAdmittedException, InterruptedException {
        Lease lease = new Lease(borrower(), Lease.OWN, Flow.of(null));
        await(new Waiter(lease, clock.nanos(), timeout.toNanos()), () -> {});
        return lease;
    }

    /** Counts a connection that the caller already has, and has waited for since this time. */
    public Lease count(Connection connection, long askedAt) {
        Lease lease = newLease();
        long now = clock.nanos();
        lease.countedOnly = true;
        lease.connection = connection;
        admission.countIn(lease, now);
        statistics.waited(lease, now - askedAt);
        return taken(lease);
    }

    /** Whether every open connection is out. */
    public boolean full() {
        return counts.out() >= open.getAsInt();
    }

    /** Notes the connection that the pool gave for a lease. */
    public void lent(Lease lease, Connection connection) {
        boolean atOnce = lease.direct && lease.slot != null && lease.admittedAt - lease.slot.lastReturnAt < UNTESTED;
        long now = atOnce ? lease.admittedAt : clock.nanos();
        lease.phaseSince = now;
        lease.connection = connection;
        if (!lease.own()) {
            statistics.waited(lease, lease.waited + now - lease.admittedAt);
        }
        if (!lease.direct) {
            lease.enter(Lease.STARTING);
            if (lease.position >= open.getAsInt()) { // the next caller may wait only for this connection to open
                admission.serveIfQueued();
            }
        }
    }

    void release(Lease lease) {
        release(lease, !lease.own() && lease.borrower.thread == Thread.currentThread());
    }

    private void release(Lease lease, boolean byBorrower) {
        LeaseTable.Slot slot = lease.slot;
        int phase = slot == null || lease.returned() ? -1 : lease.end();
        if (slot == null || phase < 0) {
            return;
        }
        try {
            if (isActive(lease)) {
                statistics.returned(lease, clock.nanos());
            }
        } finally {
            slot.setRelease(null);
            lease.connection = null;
            lease.stack = null;
            admission.leave(lease, phase, byBorrower ? lease.borrower.gaveBack() : 0);
        }
    }

    public void limit(GateLimits limits) {
        limit(limits, 0);
    }

    /** {@code poolMaximum} is what bounded the holders if the gate has only counted until now. They may still need it. */
    public void limit(GateLimits limits, int poolMaximum) {
        admission.limit(limits, poolMaximum);
    }

    /** The flows that were seen at the queue. */
    public List<FlowReading> flows() {
        return admission.lockedGet(() -> admission.flows.read(clock.nanos()));
    }

    /** Shows a web request that waits in the pool itself among the flows. Returns what to run when its wait ends. */
    public Runnable waitsInPool() {
        Flow request = Flow.current();
        if (request == null) {
            return () -> {};
        }
        long start = clock.nanos();
        FlowAccount account = admission.lockedGet(() -> admission.flows.waitsInPool(Flow.of(request), start));
        // Made now, since the caller will have a connection by then and must not lose it to a full heap.
        Runnable end = () -> admission.flows.waitedInPool(account, clock.nanos() - start);
        return () -> admission.locked(end);
    }

    /** The deepest nesting seen, at least 1. */
    public int nesting() {
        return admission.nesting.deepest();
    }

    public void forgetNesting(Duration olderThan) {
        admission.forgetNestingUpTo(clock.nanos() - olderThan.toNanos());
    }

    /** What happened since the previous reading. For one reader, who calls it many times a second. */
    public GateReading read() {
        reclaim(closed);
        admission.review();
        long now = clock.nanos();
        List<Lease> active = inUse();
        long longestHold = 0;
        for (Lease lease : active) {
            longestHold = Math.max(longestHold, now - lease.admittedAt);
        }
        Waiter head = waiting() == 0 ? null : admission.lockedGet(admission.queue::firstOfApplication);
        long longestWait = head == null ? 0 : Math.max(0, now - head.arrivedAt);
        int inSql = counts.inSql(admission.rules.limits());
        return statistics.read(now, active.size(), inSql, waiting(), longestWait, longestHold);
    }

    /** Takes back the leases whose connection broke, or was closed by way of a result set or of metadata. */
    public void reclaim(Predicate<Connection> isClosed) {
        for (LeaseTable.Slot slot : leases.slots()) {
            reclaim(slot.get(), isClosed);
        }
    }

    private void reclaim(@Nullable Lease lease, Predicate<Connection> isClosed) {
        Connection connection = lease == null ? null : lease.connection;
        if (lease != null && connection != null && isClosed.test(connection)) {
            release(lease, false); // any thread may have closed it
        }
    }

    /** Connections in the application's hands. */
    public int active() {
        reclaim(closed);
        return inUse().size();
    }

    /** Those of them that run a statement, or were borrowed a moment ago and have yet to run their first. */
    public int inSql() {
        return leases.matching(lease -> isActive(lease) && lease.inSql()).size();
    }

    /** Leases that are out, with or without a connection yet, the starter's own included. */
    public int admitted() {
        return counts.out();
    }

    public int admittedOfApplication() {
        return counts.ofApplication();
    }

    /** The most that may be out: the limits' own, or after a cut what the holders from before it may still need. */
    public int hardLimit() {
        return admission.rules.hardLimit();
    }

    public List<Lease> inUse() {
        return leases.matching(Gate::isActive);
    }

    public Tracer tracer() {
        return tracer;
    }

    public int waiting() {
        return admission.queue.waiting();
    }

    /** How long the calling thread queued for the borrow that it is in the middle of, in nanoseconds. */
    public long currentWait() {
        Lease lease = borrower().latest;
        return lease != null && lease.waited > 0 && lease.connection == null && !lease.returned() ? lease.waited : 0;
    }

    public Percentiles waits() {
        return statistics.waits;
    }

    public Percentiles holds() {
        return statistics.holds;
    }

    /** Refuses everybody who waits or comes later. */
    public void close() {
        admission.close();
    }

    Borrower borrower() {
        WeakReference<Borrower> known = borrowers.get();
        Borrower borrower = known == null ? null : known.get();
        if (borrower == null) {
            borrower = new Borrower(this, Thread.currentThread());
            borrowers.set(new WeakReference<>(borrower));
        }
        return borrower;
    }

    private Lease newLease() {
        Borrower borrower = borrower();
        for (Lease held = borrower.held() > 0 ? borrower.latest : null; held != null; held = held.outer) {
            reclaim(held, closed);
        }
        return newLease(borrower, borrower.held() + 1);
    }

    private static Lease newLease(Borrower borrower, int depth) {
        Flow request = Flow.current();
        Lease lease = new Lease(borrower, depth, Flow.of(request));
        lease.request = request;
        return lease;
    }

    /**
     * Where holds last microseconds, a queue never drains once it has formed, because every turn then costs a switch of
     * threads. Standing back for a moment lets it drain. Nobody in the queue is overtaken.
     */
    @SuppressWarnings("ThreadPriorityCheck")
    private boolean enterShortly(Lease lease) {
        for (int tries = statistics.hurried() && waiting() > 0 ? 16 : 0; tries > 0; tries--) {
            Thread.yield();
            if (admission.tryEnter(lease)) {
                return true;
            }
        }
        return false;
    }

    /** A caller that this throws for has not entered. */
    private void await(Waiter waiter, Runnable waits) throws NotAdmittedException, InterruptedException {
        try {
            admission.join(waiter);
            if (!waiter.answered) {
                waits.run();
            }
            while (!waiter.answered) {
                long remaining = waiter.timeout - (clock.nanos() - waiter.arrivedAt);
                if (remaining <= 0 || Thread.currentThread().isInterrupted()) {
                    admission.withdraw(waiter);
                } else if (admission.isWatcher(waiter)) {
                    clock.park(Math.min(remaining, Admission.WATCH_INTERVAL));
                    if (!waiter.answered) {
                        reclaim(closed);
                        admission.review();
                    }
                } else {
                    clock.park(remaining);
                }
            }
        } catch (RuntimeException | Error e) {
            admission.abandon(waiter);
            release(waiter.lease, false);
            throw e;
        }
        Reason refusal = waiter.refusal;
        if (refusal == null) {
            return;
        }
        // A grant that ran out of memory halfway leaves the lease counted, though its waiter was never told.
        release(waiter.lease, false);
        if (refusal == Reason.TIMED_OUT && Thread.interrupted()) {
            throw new InterruptedException();
        }
        throw new NotAdmittedException(refusal, clock.nanos() - waiter.arrivedAt);
    }

    private Lease taken(Lease lease) {
        lease.borrower.took(lease);
        try {
            tracer.trace(lease, lease.depth);
            BorrowListener told = lease.request != null || tellsEveryBorrow ? listener : null;
            if (told != null) {
                told.taken(lease);
            }
            return lease;
        } catch (RuntimeException | Error e) {
            release(lease);
            throw e;
        }
    }

    private static boolean isActive(Lease lease) {
        return lease.connection != null && !lease.own();
    }
}
