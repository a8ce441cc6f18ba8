package io.github.poolsizing.gate;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Which waiter may enter, given how many are {@code inside}. Asked under the gate's lock.
 *
 * <p>Deeper borrows go first, and {@link Limits#at} keeps connections back for them, so that some holder can always
 * finish. Nesting deeper than is known can still stall the pool. Then one waiter enters above the size or, where the
 * ceiling has no room, is refused.
 */
final class Precedence {

    /** How long a stall lasts before it costs somebody their request, or a health check leaves the queue. */
    static final long STALL_CERTAIN = TimeUnit.MILLISECONDS.toNanos(250);

    /** A connection held this long is not worth waiting for where the ceiling has room. */
    private static final long SLOW = TimeUnit.SECONDS.toNanos(1);

    /** A connection held this long is a listener or a leak, for which nothing needs to be kept back. */
    private static final long FOR_GOOD = TimeUnit.SECONDS.toNanos(10);

    /** HikariCP's default size. A thread that leaks looks ever deeper, and gets no more than it would have had. */
    private static final int USUAL = 10;

    private final Line line;
    private final Ledger ledger;
    private final AtomicBoolean sawChild = new AtomicBoolean();

    Precedence(Line line, Ledger ledger) {
        this.line = line;
        this.ledger = ledger;
    }

    @Nullable
    Waiter next(Limits limits, int inside) {
        Waiter first = line.first();
        if (first == null || (first.depth > 1 && inside < limits.at(first.depth))) {
            return first;
        }
        Waiter oldest = line.firstOfApplication();
        if (oldest == null) {
            return null;
        }
        Waiter child = line.firstChild();
        if (child != null) {
            sawChild.set(true);
            if (laneTakenByNesting(limits, inside)
                    || (oldest.depth == 1 && admitsChild(child == oldest, limits, inside))) {
                return child;
            }
        }
        boolean fits = inside < limits.at(oldest.depth) || (inside < limits.size() && allHeldFor(FOR_GOOD, inside));
        if (!fits) {
            return null;
        }
        Backlog backlog = limits.backlog();
        return backlog != null && oldest.depth == 1 && !backlog.admitsAnother(ledger, inside)
                ? line.firstAfter(backlog)
                : oldest;
    }

    /** Whether a child has waited since the last call. Needs no lock. */
    boolean sawChild() {
        return sawChild.getAndSet(false);
    }

    /** Whether a nested waiter enters above the size to end a stall. {@code promised} may lift the ceiling. */
    boolean entersAboveSize(Waiter waiter, long waited, Limits limits, int inside, int promised) {
        if (waiter.depth == Waiter.OWN) {
            return waited >= STALL_CERTAIN && inside < limits.ceiling();
        }
        if (line.firstOfApplication() != waiter || inside >= Math.max(limits.ceiling(), promised)) {
            return false;
        }
        if (deadlocked(inside)) {
            return waiter.depth <= USUAL;
        }
        long now = System.nanoTime();
        var stuck = ledger.matching(lease -> lease.blocked() || now - lease.since > SLOW);
        return stuck.size() == inside && inside < Math.max(USUAL, limits.size() + 1);
    }

    /** For a nested waiter that cannot enter: whether only a refusal will end its stall. */
    boolean somebodyMustGiveWay(Waiter waiter, long waited, int inside) {
        if (line.firstOfApplication() != waiter || !deadlocked(inside)) {
            return false;
        }
        // A thread that holds everything alone may be borrowing for workers that have yet to start.
        long certainAfter = ledger.any(lease -> lease.borrower != waiter.borrower) ? STALL_CERTAIN : 5 * SLOW;
        return waited >= certainAfter && !ledger.any(lease -> lease.borrower.handsOff);
    }

    /**
     * Those taken for children may be nothing of the kind. So they overtake only until they hold half of what turns
     * over, and when one of them has stopped the lane, the next gets past it.
     */
    private boolean admitsChild(boolean oldest, Limits limits, int inside) {
        if (inside < limits.forChildren() && (oldest || 2 * heldByChildren() < inside - heldFor(FOR_GOOD))) {
            return true;
        }
        int most = Math.min(limits.ceiling(), Math.max(USUAL, limits.forChildren() + 1));
        return inside < most && allHeldFor(SLOW, inside);
    }

    /** Parents who nest may take every connection that is kept back, the children's too. One child then goes on top. */
    private boolean laneTakenByNesting(Limits limits, int inside) {
        return limits.lane()
                && inside >= limits.forChildren()
                && inside < Math.min(limits.ceiling(), limits.forDeepest() + 1)
                && ledger.any(lease -> lease.outer != null)
                && ledger.matching(lease -> !line.isChild(lease.family)).size() == inside;
    }

    private int heldByChildren() {
        long now = System.nanoTime();
        return ledger.matching(lease -> line.isChild(lease.family) && now - lease.since < FOR_GOOD)
                .size();
    }

    private boolean deadlocked(int inside) {
        return ledger.matching(Lease::blocked).size() == inside;
    }

    private boolean allHeldFor(long nanos, int inside) {
        long now = System.nanoTime();
        return !ledger.any(lease -> now - lease.since < nanos) && heldFor(nanos) == inside;
    }

    private int heldFor(long nanos) {
        long now = System.nanoTime();
        return ledger.matching(lease -> now - lease.since >= nanos).size();
    }
}
