package io.github.poolsizing.gate;

import java.util.Comparator;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The callers who wait, in their order. Guarded by the gate's lock, and bounded by the application's threads, each of
 * which waits at most once.
 */
final class Line {

    /** Deeper borrows first, because they hold connections that others wait for; then first come, first served. */
    private static final Comparator<Waiter> ORDER =
            (a, b) -> a.depth != b.depth ? Integer.compare(b.depth, a.depth) : Long.compare(a.ticket, b.ticket);

    private final TreeSet<Waiter> all = new TreeSet<>(ORDER);
    private final TreeSet<Waiter> children = new TreeSet<>(ORDER);
    private volatile Set<Family> parents = Set.of();
    private long tickets;

    void join(Waiter waiter) {
        waiter.ticket = ++tickets;
        all.add(waiter);
    }

    boolean remove(Waiter waiter) {
        children.remove(waiter);
        return all.remove(waiter);
    }

    void promote(Waiter waiter) {
        if (remove(waiter)) {
            waiter.depth = Waiter.OWN;
            all.add(waiter);
        }
    }

    @Nullable
    Waiter first() {
        return all.isEmpty() ? null : all.first();
    }

    @Nullable
    Waiter firstOfApplication() {
        for (Waiter waiter : all) {
            if (waiter.depth != Waiter.OWN) {
                return waiter;
            }
        }
        return null;
    }

    @Nullable
    Waiter firstAfter(Backlog backlog) {
        for (Waiter waiter : all) {
            if (waiter.depth == 1 && !backlog.includes(waiter.arrived)) {
                return waiter;
            }
        }
        return null;
    }

    @Nullable
    Waiter firstChild() {
        return children.isEmpty() ? null : children.first();
    }

    /** Of the nested waiters, the latest of the shallowest has the least work to lose. */
    Waiter leastToLose() {
        return all.descendingSet().stream()
                .filter(waiter -> waiter.depth > 1)
                .findFirst()
                .orElseThrow();
    }

    /** Whether the waiter is to say which family it is of. Needs no lock on the waiter's own thread. */
    boolean asksFamilyOf(Waiter waiter) {
        return waiter.depth == 1 && waiter.family == null && !parents.isEmpty();
    }

    void identify(Waiter waiter, Family family) {
        waiter.family = family;
        if (!waiter.answered && isChild(family)) {
            children.add(waiter);
        }
    }

    /** Anybody who is not of the parents' families may be what they wait for. */
    boolean isChild(@Nullable Family family) {
        return family != null
                && !parents.isEmpty()
                && !parents.contains(family)
                && !parents.contains(family.withAnyHandler());
    }

    void parentsAre(Set<Family> families) {
        if (parents.equals(families)) {
            return;
        }
        parents = families;
        children.clear();
        for (Waiter waiter : all) {
            if (asksFamilyOf(waiter)) {
                LockSupport.unpark(waiter.borrower.thread);
            } else if (waiter.depth == 1 && isChild(waiter.family)) {
                children.add(waiter);
            }
        }
    }
}
