package io.github.poolsizing.gate;

import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Stands before a pool and lends the right to hold a connection. A new limit applies to the very next borrow, which a
 * pool's own maximum does not.
 */
public final class Gate {

    private static final long UNSERVED_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Ledger ledger = new Ledger();
    private final Tally tally = new Tally();
    private final Tracer tracer = new Tracer();
    private final Nesting nesting = new Nesting();
    private final Admission admission = new Admission(ledger, tally);

    @SuppressWarnings("ThreadLocalUsage") // Depth is counted per pool.
    private final ThreadLocal<Borrower> borrowers = ThreadLocal.withInitial(Borrower::new);

    private final ReentrantLock limiting = new ReentrantLock();
    private volatile Limits limits = Limits.NONE;

    /** Waits for a turn. The lease must be {@linkplain #release released}, whether or not a connection follows. */
    public Lease acquire(long timeoutNanos) throws Refusal, InterruptedException {
        Borrower borrower = borrowers.get();
        int depth = borrower.held() + 1;
        if (depth == 1 && (admission.tryEnter() || enterShortly())) {
            return open(borrower, depth, null);
        }
        sweep();
        depth = borrower.held() + 1;
        Waiter waiter = new Waiter(borrower, depth);
        admission.enter(waiter, timeoutNanos);
        return open(borrower, depth, waiter);
    }

    /** A turn for the starter's own query: ahead of the queue, or above the size if nothing comes back. */
    public Lease acquireOwn(Duration timeout) throws Refusal, InterruptedException {
        Waiter waiter = new Waiter(borrowers.get(), Waiter.OWN);
        admission.enter(waiter, timeout.toNanos());
        return open(waiter.borrower, Waiter.OWN, waiter);
    }

    /** Counts a connection that the caller already has, after waiting this long for it elsewhere. */
    public Lease count(Connection connection, long waitedNanos) {
        Borrower borrower = borrowers.get();
        if (borrower.held() > 0) {
            sweep();
        }
        int depth = borrower.held() + 1;
        admission.force(false);
        Lease lease = open(borrower, depth, null);
        lease.connection = connection;
        if (lease.timed) {
            tally.waits.record(waitedNanos);
        }
        return lease;
    }

    /** Notes the connection that the pool gave for a lease. */
    public void lent(Lease lease, Connection connection) {
        lease.connection = connection;
        if (lease.timed) {
            tally.waits.record(lease.waited + System.nanoTime() - lease.since);
        }
    }

    /** From any thread, any number of times. */
    public void release(Lease lease) {
        if (!ledger.close(lease)) {
            return;
        }
        try {
            if (lease.connection != null && !lease.own) {
                ledger.countReturn(lease);
                tally.returned(lease);
            }
            lease.connection = null;
            lease.stack = null;
            if (!lease.own && lease.borrower.thread == Thread.currentThread()) {
                learn(lease.borrower.gaveBack());
            }
        } finally {
            admission.leave(lease.own);
        }
    }

    public void limit(Limits next) {
        limiting.lock();
        try {
            limits = next;
            admission.limit(next.nestingAtLeast(nesting.deepest()));
        } finally {
            limiting.unlock();
        }
    }

    /** Names the families whose holders wait for other threads. Callers of any other family then go ahead of them. */
    public void parentsAre(Set<Family> families) {
        admission.parentsAre(families);
    }

    /** Whether a caller of another family than the parents' has had to wait since the last call. */
    public boolean sawChild() {
        return admission.sawChild();
    }

    /** The deepest nesting seen, at least 1. */
    public int nesting() {
        return nesting.deepest();
    }

    /** Takes effect with the next {@link #limit}. */
    public void forgetNesting(Duration olderThan) {
        nesting.forget(olderThan);
    }

    /** What happened since the previous reading. For one reader, who calls it many times a second. */
    public Reading read() {
        sweep();
        admission.review();
        long now = System.nanoTime();
        List<Double> ages = inUse().stream()
                .map(lease -> Math.max(0, now - lease.since) / 1e9)
                .toList();
        return tally.read(now, ledger.takeReturns(), ages, admission.waiting());
    }

    /** Connections in the application's hands. */
    public int active() {
        sweep();
        return inUse().size();
    }

    /** Leases that are out, with or without a connection yet, the starter's own included. */
    public int admitted() {
        return admission.inside();
    }

    /** Whether somebody who was admitted a while ago still has no connection. */
    public boolean anyUnserved() {
        long now = System.nanoTime();
        return ledger.any(lease -> lease.connection == null && !lease.own && now - lease.since > UNSERVED_NANOS);
    }

    public List<Lease> inUse() {
        return ledger.matching(Gate::isInUse);
    }

    public Tracer tracer() {
        return tracer;
    }

    public int waiting() {
        return admission.waiting();
    }

    /** How long the calling thread queued for the borrow that it is in the middle of, in nanoseconds. */
    public long currentWait() {
        Lease lease = borrowers.get().latest;
        return lease != null && lease.waited > 0 && lease.connection == null && !lease.returned() ? lease.waited : 0;
    }

    public Percentiles waits() {
        return tally.waits;
    }

    public Percentiles holds() {
        return tally.holds;
    }

    /** Refuses everybody who waits or comes later. */
    public void close() {
        admission.close();
    }

    /**
     * Where holds last microseconds, a queue never drains once it has formed, because every turn then costs a switch of
     * threads. Standing back for a moment lets it drain. Nobody in the queue is overtaken.
     */
    @SuppressWarnings("ThreadPriorityCheck")
    private boolean enterShortly() {
        for (int tries = tally.hurried() ? 16 : 0; tries > 0; tries--) {
            Thread.yield();
            if (admission.tryEnter()) {
                return true;
            }
        }
        return false;
    }

    /** For a caller who has been admitted, at once or as this waiter. */
    private Lease open(Borrower borrower, int depth, @Nullable Waiter waiter) {
        boolean own = depth == Waiter.OWN;
        Lease lease = null;
        try {
            boolean timed = !own && tally.shouldTime();
            long since = waiter != null ? waiter.grantedAt : timed ? System.nanoTime() : tally.roughlyNow();
            lease = ledger.open(borrower, since, waiter != null ? since - waiter.arrived : 0, timed, own);
            if (waiter != null) {
                lease.beyondLimit = waiter.beyondLimit;
                lease.family = waiter.family;
            }
            if (!own) {
                borrower.took(lease, depth);
                tracer.trace(lease, depth);
            }
            return lease;
        } catch (Error outOfMemory) {
            if (lease != null) {
                ledger.close(lease);
            }
            admission.leave(own);
            throw outOfMemory;
        }
    }

    /** Runs before the lease leaves, so that nobody is admitted under the rule that has just proved too loose. */
    private void learn(int depth) {
        if (depth > 1 && nesting.saw(depth)) {
            limiting.lock();
            try {
                limit(limits);
            } finally {
                limiting.unlock();
            }
        }
    }

    /** Takes back leases whose connection broke, or was closed by way of a result set or of metadata. */
    private void sweep() {
        for (Lease lease : ledger.matching(Lease::abandoned)) {
            release(lease);
        }
    }

    private static boolean isInUse(Lease lease) {
        return lease.connection != null && !lease.own;
    }
}
