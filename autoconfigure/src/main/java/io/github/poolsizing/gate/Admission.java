package io.github.poolsizing.gate;

import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Decides who enters and when: a fair semaphore whose limit can move and which knows about nested borrows.
 *
 * <p>With Cm connections per thread, a borrow at depth d enters only if it leaves Cm - d free, and deeper borrows go
 * first. Some holder can then always finish. Nesting deeper than Cm can still stall the pool; the waiters notice that
 * themselves, and one of them enters above the size or, where the ceiling has no room, is refused.
 *
 * <p>While nobody waits, entering and leaving are one atomic operation each. The count and the "somebody waits" flag
 * share a word, so a caller who leaves either sees the flag or is seen by the waiter who set it.
 */
final class Admission {

    private static final int QUEUED = 1 << 30;

    /** How often a nested waiter looks for a stall. Long enough for a hand-over between threads to show as one. */
    private static final long STALL_CHECK = TimeUnit.MILLISECONDS.toNanos(25);

    /** How long a stall lasts before it costs somebody their request. */
    private static final long STALL_CERTAIN = TimeUnit.MILLISECONDS.toNanos(250);

    /** A connection held this long is not worth waiting for where the ceiling has room. */
    private static final long SLOW = TimeUnit.SECONDS.toNanos(1);

    /** A connection held this long is a listener or a leak, for which nothing needs to be kept back. */
    private static final long FOR_GOOD = TimeUnit.SECONDS.toNanos(10);

    private final Ledger ledger;
    private final Tally tally;
    private final AtomicInteger state = new AtomicInteger();
    private final ReentrantLock lock = new ReentrantLock();

    // Guarded by the lock. The queue is bounded by the application's threads, each of which waits at most once.
    private final TreeSet<Waiter> queue = new TreeSet<>(Waiter.ORDER);
    private Limits limits = Limits.NONE;
    private long tickets;
    private boolean closed;

    private volatile int outerLimit = Limits.NONE.size();
    private final AtomicInteger waiting = new AtomicInteger();
    private final AtomicInteger own = new AtomicInteger();

    Admission(Ledger ledger, Tally tally) {
        this.ledger = ledger;
        this.tally = tally;
    }

    /** Admits an outermost borrow if there is room and nobody waits. */
    boolean tryEnter() {
        for (int inside = state.get(); inside < outerLimit; inside = state.get()) {
            if (state.compareAndSet(inside, inside + 1)) {
                if (inside >= outerLimit) { // lowered meanwhile
                    leave(false);
                    return false;
                }
                tally.admitted(inside + 1 - own.get());
                return true;
            }
        }
        return false;
    }

    /** Counts a caller in, whatever the limit. */
    void force(boolean isOwn) {
        if (isOwn) {
            own.incrementAndGet();
        }
        tally.admitted((state.incrementAndGet() & ~QUEUED) - own.get());
    }

    void leave(boolean isOwn) {
        boolean queued = state.decrementAndGet() >= QUEUED;
        if (isOwn) {
            own.decrementAndGet();
        }
        if (queued) {
            locked(this::serve);
        }
    }

    /** Queues until the waiter is admitted. A caller that is refused or interrupted has not entered. */
    void enter(Waiter waiter, long start, long timeout) throws Refusal, InterruptedException {
        locked(() -> join(waiter));
        while (!waiter.answered) {
            long remaining = timeout - (System.nanoTime() - start);
            if (remaining <= 0 || Thread.currentThread().isInterrupted()) {
                locked(() -> withdraw(waiter));
            } else {
                LockSupport.parkNanos(this, waiter.depth == 1 ? remaining : Math.min(remaining, STALL_CHECK));
                long waited = System.nanoTime() - start;
                if (waiter.depth > 1 && !waiter.answered && waited >= STALL_CHECK) {
                    locked(() -> breakStall(waiter, waited));
                }
            }
        }
        if (waiter.refusal == Refusal.Kind.TIMED_OUT && Thread.interrupted()) {
            throw new InterruptedException();
        }
        if (waiter.refusal != null) {
            throw new Refusal(waiter.refusal);
        }
    }

    void limit(Limits next) {
        locked(() -> {
            limits = next;
            outerLimit = closed ? 0 : next.size() - keptBack(1);
            serve();
        });
    }

    /** Serves whoever the passing of time has made admissible. */
    void review() {
        if (waiting() > 0) {
            locked(this::serve);
        }
    }

    void close() {
        locked(() -> {
            closed = true;
            outerLimit = 0;
            serve();
        });
    }

    int inside() {
        return state.get() & ~QUEUED;
    }

    int waiting() {
        return waiting.get();
    }

    private void join(Waiter waiter) {
        waiter.ticket = tickets++;
        queue.add(waiter);
        waiter.borrower.waiting = true;
        state.updateAndGet(inside -> inside | QUEUED);
        serve();
        if (!waiter.answered && waiter.depth != Waiter.OWN) {
            waiter.counted = true;
            tally.queued();
            waiting.incrementAndGet();
        }
    }

    private void withdraw(Waiter waiter) {
        if (!waiter.answered) {
            answer(waiter, Refusal.Kind.TIMED_OUT);
            serve();
        }
    }

    private void serve() {
        while (!queue.isEmpty() && (closed || admissible(queue.first()))) {
            answer(queue.first(), closed ? Refusal.Kind.CLOSED : null);
        }
        if (queue.isEmpty()) {
            state.updateAndGet(inside -> inside & ~QUEUED);
        }
    }

    private boolean admissible(Waiter waiter) {
        int free = limits.size() - inside();
        return free > keptBack(waiter.depth) || (free > 0 && allHeldForGood());
    }

    private int keptBack(int depth) {
        return Math.max(0, Math.min(limits.connectionsPerThread(), limits.size()) - depth);
    }

    private boolean allHeldForGood() {
        long now = System.nanoTime();
        return !ledger.any(lease -> now - lease.since < FOR_GOOD)
                && ledger.matching(lease -> now - lease.since >= FOR_GOOD).size() == inside();
    }

    private void breakStall(Waiter waiter, long waited) {
        if (waiter.answered || queue.first() != waiter) {
            return;
        }
        long now = System.nanoTime();
        int inside = inside();
        boolean stalled = waiter.depth == Waiter.OWN
                ? waited >= STALL_CERTAIN
                : ledger.matching(lease -> blocked(lease) || now - lease.since > SLOW)
                                .size()
                        == inside;
        // A thread that leaks looks ever deeper, so the way above the size ends soon after HikariCP's default of 10.
        int most = Math.min(limits.ceiling(), Math.max(10, limits.size() + 4));
        if (stalled && (inside < most || (waiter.depth == Waiter.OWN && inside < limits.ceiling()))) {
            waiter.beyondLimit = inside >= limits.size();
            answer(waiter, null);
        } else if (waited >= STALL_CERTAIN
                && waiter.depth != Waiter.OWN
                && ledger.matching(lease -> blocked(lease) && !lease.borrower.handsOff)
                                .size()
                        == inside) {
            // The latest of the shallowest has the least work to lose.
            Waiter lastNested = queue.descendingSet().stream()
                    .filter(candidate -> candidate.depth > 1)
                    .findFirst()
                    .orElse(waiter);
            answer(lastNested, Refusal.Kind.DEADLOCKED);
        }
        serve();
    }

    private static boolean blocked(Lease lease) {
        return lease.borrower.waiting && !lease.handedOff();
    }

    private void answer(Waiter waiter, Refusal.@Nullable Kind refusal) {
        queue.remove(waiter);
        if (waiter.counted) {
            waiting.decrementAndGet();
        }
        if (refusal == null) {
            force(waiter.depth == Waiter.OWN);
            waiter.grantedAt = System.nanoTime();
        }
        waiter.refusal = refusal;
        waiter.borrower.waiting = false;
        waiter.answered = true;
        if (waiter.borrower.thread != Thread.currentThread()) {
            LockSupport.unpark(waiter.borrower.thread);
        }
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
