package io.github.poolsizing.gate;

import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Decides who enters and when: a fair semaphore whose limit can move and which knows about nested borrows.
 *
 * <p>Deeper borrows go first, and {@link Limits#at} keeps connections back for them, so that some holder can always
 * finish. Nesting deeper than is known can still stall the pool. The waiters notice that themselves, and one of them
 * enters above the size or, where the ceiling has no room, is refused.
 *
 * <p>While nobody waits, entering and leaving are one atomic operation each. The count and the "somebody waits" flag
 * share a word, so a caller who leaves either sees the flag or is seen by the waiter who set it.
 */
final class Admission {

    private static final int QUEUED = 1 << 30;

    /** Every borrow writes this one element. The rest of the array keeps other data off its cache line. */
    private static final int WORD = 32;

    /** How often a nested waiter looks for a stall. Long enough for a hand-over between threads to show as one. */
    private static final long STALL_CHECK = TimeUnit.MILLISECONDS.toNanos(25);

    /** How long a stall lasts before it costs somebody their request, or a health check leaves the queue. */
    private static final long STALL_CERTAIN = TimeUnit.MILLISECONDS.toNanos(250);

    /** A connection held this long is not worth waiting for where the ceiling has room. */
    private static final long SLOW = TimeUnit.SECONDS.toNanos(1);

    /** A connection held this long is a listener or a leak, for which nothing needs to be kept back. */
    private static final long FOR_GOOD = TimeUnit.SECONDS.toNanos(10);

    /** HikariCP's default size. A thread that leaks looks ever deeper, and gets no more than it would have had. */
    private static final int USUAL = 10;

    private final Ledger ledger;
    private final Tally tally;
    private final AtomicIntegerArray state = new AtomicIntegerArray(2 * WORD);
    private final AtomicInteger waiting = new AtomicInteger();
    private final AtomicInteger own = new AtomicInteger();
    private final AtomicBoolean sawChild = new AtomicBoolean();
    private final ReentrantLock lock = new ReentrantLock();
    private volatile int outerLimit = Limits.NONE.size();

    // Guarded by the lock.
    private final Line line = new Line();
    private Limits limits = Limits.NONE;
    private boolean closed;

    /** What those were promised who entered before a cut, and may still need in order to finish. */
    private int promised;

    Admission(Ledger ledger, Tally tally) {
        this.ledger = ledger;
        this.tally = tally;
    }

    /** Admits an outermost borrow if there is room and nobody waits. */
    boolean tryEnter() {
        // A guess rather than a read, which would fetch the cache line twice: to share it, and then to own it.
        for (int inside = 0; inside < outerLimit; ) {
            int found = state.compareAndExchange(WORD, inside, inside + 1);
            if (found == inside) {
                if (inside >= outerLimit) { // lowered meanwhile
                    leave(false);
                    return false;
                }
                tally.admitted(inside + 1 - own.get());
                return true;
            }
            inside = found;
        }
        return false;
    }

    /** Counts a caller in, whatever the limit. */
    void force(boolean isOwn) {
        if (isOwn) {
            own.incrementAndGet();
        }
        tally.admitted((state.incrementAndGet(WORD) & ~QUEUED) - own.get());
    }

    void leave(boolean isOwn) {
        if (countOut(isOwn)) {
            locked(this::serve);
        }
    }

    /** Says whether somebody waits. */
    private boolean countOut(boolean isOwn) {
        boolean queued = state.decrementAndGet(WORD) >= QUEUED;
        if (isOwn) {
            own.decrementAndGet();
        }
        return queued;
    }

    /** Queues until the waiter is admitted. A caller that this throws for has not entered. */
    void enter(Waiter waiter, long timeout) throws Refusal, InterruptedException {
        try {
            locked(() -> join(waiter));
            await(waiter, timeout);
        } catch (RuntimeException | Error e) {
            abandon(waiter);
            throw e;
        }
        if (waiter.refusal == Refusal.Kind.TIMED_OUT && Thread.interrupted()) {
            throw new InterruptedException();
        }
        if (waiter.refusal != null) {
            throw new Refusal(waiter.refusal, System.nanoTime() - waiter.arrived);
        }
    }

    private void await(Waiter waiter, long timeout) {
        boolean examined = false;
        while (!waiter.answered) {
            long waited = System.nanoTime() - waiter.arrived;
            if (waited >= timeout || Thread.currentThread().isInterrupted()) {
                locked(() -> withdraw(waiter));
                break;
            }
            if (line.asksFamilyOf(waiter)) {
                Family family = Family.of(waiter.borrower.thread, waiter.borrower.thread.getStackTrace());
                serveAfter(() -> line.identify(waiter, family));
            }
            if (!examined && waited >= STALL_CERTAIN) {
                examined = true;
                if (waiter.depth == 1 && Waiter.isHealthCheck()) {
                    serveAfter(() -> line.promote(waiter));
                }
            }
            if (waiter.depth > 1 && waited >= STALL_CHECK) {
                locked(() -> breakStall(waiter, waited));
            }
            long nap = waiter.depth > 1 ? STALL_CHECK : examined ? timeout : STALL_CERTAIN - waited;
            if (!waiter.answered) {
                LockSupport.parkNanos(this, Math.min(nap, timeout - waited));
            }
        }
    }

    /** Nobody would give back the turn of a waiter that ran out of memory. Even a wait for the lock would allocate. */
    private void abandon(Waiter waiter) {
        while (!lock.tryLock()) {
            Thread.onSpinWait();
        }
        try {
            if (!waiter.answered) {
                answer(waiter, Refusal.Kind.TIMED_OUT);
            } else if (waiter.refusal == null) {
                countOut(waiter.own);
            }
            serve();
        } finally {
            lock.unlock();
        }
    }

    void limit(Limits next) {
        locked(() -> {
            int before = limits.limiting() ? limits.at(Waiter.OWN - 1) : inside();
            promised = inside() > next.forChildren() ? Math.max(promised, before) : 0;
            limits = next;
            outerLimit = closed ? 0 : next.at(1);
            serve();
        });
    }

    void parentsAre(Set<Family> families) {
        serveAfter(() -> line.parentsAre(families));
    }

    /** Whether a child has waited since the last call. */
    boolean sawChild() {
        return sawChild.getAndSet(false);
    }

    void close() {
        locked(() -> {
            closed = true;
            outerLimit = 0;
            serve();
        });
    }

    int inside() {
        return state.get(WORD) & ~QUEUED;
    }

    int waiting() {
        return waiting.get();
    }

    private void join(Waiter waiter) {
        line.join(waiter);
        waiter.borrower.waiting = true;
        state.updateAndGet(WORD, inside -> inside | QUEUED);
        serve();
        if (!waiter.answered && !waiter.own) {
            waiter.counted = true;
            waiting.incrementAndGet();
            tally.queued();
        }
    }

    private void withdraw(Waiter waiter) {
        if (!waiter.answered) {
            answer(waiter, Refusal.Kind.TIMED_OUT);
            serve();
        }
    }

    private void serve() {
        for (Waiter next = next(); next != null; next = next()) {
            boolean lifted = !limits.limiting() && !next.own;
            answer(next, closed ? Refusal.Kind.CLOSED : lifted ? Refusal.Kind.LIFTED : null);
        }
        if (line.first() == null) {
            state.updateAndGet(WORD, inside -> inside & ~QUEUED);
        }
    }

    private @Nullable Waiter next() {
        int inside = inside();
        Waiter first = line.first();
        if (first == null || closed || (first.depth > 1 && inside < limits.at(first.depth))) {
            return first;
        }
        Waiter oldest = line.firstOfApplication();
        if (oldest == null) {
            return null;
        }
        Waiter child = line.firstChild();
        if (child != null) {
            sawChild.set(true);
            if (oldest.depth == 1 && admitsChild(child == oldest, inside)) {
                return child;
            }
        }
        return inside < limits.at(oldest.depth) || (inside < limits.size() && allHeldFor(FOR_GOOD)) ? oldest : null;
    }

    /**
     * Those taken for children may be nothing of the kind. So they overtake only until they hold half, and when one of
     * them has stopped the lane, the next gets past it.
     */
    private boolean admitsChild(boolean oldest, int inside) {
        if (inside < limits.forChildren()
                && (oldest
                        || 2
                                        * ledger.matching(lease -> line.isChild(lease.family))
                                                .size()
                                < inside)) {
            return true;
        }
        return inside < Math.min(limits.ceiling(), Math.max(USUAL, limits.forChildren() + 1)) && allHeldFor(SLOW);
    }

    private boolean allHeldFor(long nanos) {
        long now = System.nanoTime();
        return !ledger.any(lease -> now - lease.since < nanos)
                && ledger.matching(lease -> now - lease.since >= nanos).size() == inside();
    }

    private void breakStall(Waiter waiter, long waited) {
        if (waiter.answered) {
            return;
        }
        int inside = inside();
        if (waiter.depth == Waiter.OWN) {
            if (waited >= STALL_CERTAIN && inside < limits.ceiling()) {
                answer(waiter, null);
            }
        } else if (line.firstOfApplication() == waiter) {
            long now = System.nanoTime();
            boolean deadlocked = ledger.matching(Lease::blocked).size() == inside;
            boolean slow = ledger.matching(lease -> lease.blocked() || now - lease.since > SLOW)
                            .size()
                    == inside;
            boolean room = inside < Math.max(limits.ceiling(), promised);
            if (room && (deadlocked ? waiter.depth <= USUAL : slow && inside < Math.max(USUAL, limits.size() + 1))) {
                answer(waiter, null);
            } else if (deadlocked && waited >= certainAfter(waiter) && !ledger.any(lease -> lease.borrower.handsOff)) {
                answer(line.leastToLose(), Refusal.Kind.DEADLOCKED);
            }
        }
        serve();
    }

    /** A thread that holds everything alone may be borrowing for workers that have yet to start. */
    private long certainAfter(Waiter waiter) {
        return ledger.any(lease -> lease.borrower != waiter.borrower) ? STALL_CERTAIN : 5 * SLOW;
    }

    private void answer(Waiter waiter, Refusal.@Nullable Kind refusal) {
        line.remove(waiter);
        if (waiter.counted) {
            waiting.decrementAndGet();
        }
        if (refusal == null) {
            waiter.beyondLimit = inside() >= limits.size();
            force(waiter.own);
            waiter.grantedAt = System.nanoTime();
        }
        waiter.refusal = refusal;
        waiter.borrower.waiting = false;
        waiter.answered = true;
        if (waiter.borrower.thread != Thread.currentThread()) {
            LockSupport.unpark(waiter.borrower.thread);
        }
    }

    /** Serves whoever the passing of time has made admissible. */
    void review() {
        if (waiting() > 0) {
            locked(this::serve);
        }
    }

    private void serveAfter(Runnable change) {
        locked(() -> {
            change.run();
            serve();
        });
    }

    private void locked(Runnable action) {
        lock.lock();
        try {
            action.run();
        } finally {
            lock.unlock();
        }
    }
}
