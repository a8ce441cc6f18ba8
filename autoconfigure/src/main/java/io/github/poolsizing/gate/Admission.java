package io.github.poolsizing.gate;

import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A semaphore whose limit can move, and whose waiters are served as {@link Precedence} says. Nested waiters look for a
 * stall themselves, so that ending one depends on no other thread.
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

    private final Tally tally;
    private final AtomicIntegerArray state = new AtomicIntegerArray(2 * WORD);
    private final AtomicInteger waiting = new AtomicInteger();
    private final AtomicInteger own = new AtomicInteger();

    private final ReentrantLock lock = new ReentrantLock();
    private volatile int outerLimit = Limits.NONE.size();

    // Guarded by the lock.
    private final Line line = new Line();
    private final Precedence precedence;
    private Limits limits = Limits.NONE;
    private boolean closed;

    /** What those were promised who entered before a cut, and may still need in order to finish. */
    private int promised;

    Admission(Ledger ledger, Tally tally) {
        this.precedence = new Precedence(line, ledger);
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
            if (!examined && waited >= Precedence.STALL_CERTAIN) {
                examined = true;
                if (waiter.depth == 1 && Waiter.isHealthCheck()) {
                    serveAfter(() -> line.promote(waiter));
                }
            }
            if (waiter.depth > 1 && waited >= STALL_CHECK) {
                locked(() -> breakStall(waiter, waited));
            }
            long nap = waiter.depth > 1 ? STALL_CHECK : examined ? timeout : Precedence.STALL_CERTAIN - waited;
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
            int before = limits.limiting() ? limits.forDeepest() : inside();
            promised = inside() > next.forChildren() ? Math.max(promised, before) : 0;
            limits = next;
            outerLimit = closed ? 0 : next.at(1);
            serve();
        });
    }

    void parentsAre(Set<Family> families) {
        serveAfter(() -> line.parentsAre(families));
    }

    boolean sawChild() {
        return precedence.sawChild();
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
        return closed ? line.first() : precedence.next(limits, inside());
    }

    private void breakStall(Waiter waiter, long waited) {
        if (waiter.answered) {
            return;
        }
        int inside = inside();
        if (precedence.entersAboveSize(waiter, waited, limits, inside, promised)) {
            answer(waiter, null);
        } else if (precedence.somebodyMustGiveWay(waiter, waited, inside)) {
            answer(line.leastToLose(), Refusal.Kind.DEADLOCKED);
        }
        serve();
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
