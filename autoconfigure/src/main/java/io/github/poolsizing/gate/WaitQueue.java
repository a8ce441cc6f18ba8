package io.github.poolsizing.gate;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The callers who wait: the starter's own query, then nested borrows with the deepest first, then health checks, then
 * all others by {@link #whoseTurn}. Guarded by the gate's lock, and bounded by the threads, each of which waits once.
 */
final class WaitQueue {

    /** The longest that a caller stands back for one of another flow who has used up half of its timeout. */
    private static final long STANDS_BACK = TimeUnit.MILLISECONDS.toNanos(500);

    private static final Comparator<Waiter> ORDER =
            Comparator.comparingInt(WaitQueue::rank).reversed().thenComparingLong(waiter -> waiter.ticket);

    private final TreeSet<Waiter> waiters = new TreeSet<>(ORDER);

    /** The flows that have a first borrow in the queue. */
    private final List<FlowAccount> flows = new ArrayList<>();

    private long tickets;

    long nextTicket() {
        return ++tickets;
    }

    void add(Waiter waiter) {
        waiters.add(waiter);
        FlowAccount flow = waiter.flow;
        if (flow != null) {
            if (flow.queued.isEmpty()) {
                flows.add(flow);
            }
            flow.queued.add(waiter);
        }
    }

    /** Allocates nothing, and takes a waiter whose {@link #add} ran out of memory. */
    void remove(Waiter waiter) {
        waiters.remove(waiter);
        FlowAccount flow = waiter.flow;
        if (flow != null) {
            flow.queued.remove(waiter);
            if (flow.queued.isEmpty()) {
                flows.remove(flow);
            }
        }
    }

    boolean isEmpty() {
        return waiters.isEmpty();
    }

    Waiter first() {
        return waiters.first();
    }

    Waiter last() {
        return waiters.last();
    }

    /** Where this is a first borrow, it is a health check or else the earliest. */
    @Nullable
    Waiter firstOfApplication() {
        Waiter waiter = isEmpty() ? null : first();
        while (waiter != null && waiter.lease.own()) {
            waiter = waiters.higher(waiter);
        }
        return waiter;
    }

    /**
     * The earliest caller of the flow that has used the least connection time lately. Where clients wait for their
     * answers, that order alone would leave a costly flow with all the waiting, and time it out where a plain pool does
     * not. So the {@code earliest} of all goes first as its timeout nears, unless its flow is failing anyway.
     */
    Waiter whoseTurn(Waiter earliest, long now) {
        FlowAccount least = earliest.account();
        if (Flow.HEALTH_CHECK.equals(least.key)) {
            return earliest;
        }
        for (FlowAccount flow : flows) {
            int order = Double.compare(flow.usage(), least.usage());
            least = order < 0 || (order == 0 && flow.held < least.held) ? flow : least;
        }
        Waiter turn = least.queued.first();
        long waited = now - earliest.arrivedAt;
        boolean pressed = waited > earliest.timeout / 4 * 3
                || (waited > earliest.timeout / 2 && now - turn.arrivedAt < STANDS_BACK);
        return pressed && !earliest.account().failing(earliest.timeout, now) ? earliest : turn;
    }

    /** The first borrow that leads among those whose flow passes the test. */
    @Nullable
    Waiter firstOfFlow(Predicate<FlowAccount> test) {
        Waiter first = null;
        for (FlowAccount flow : flows) {
            if (test.test(flow) && (first == null || ORDER.compare(flow.queued.first(), first) < 0)) {
                first = flow.queued.first();
            }
        }
        return first;
    }

    int flows() {
        return flows.size();
    }

    private static int rank(Waiter waiter) {
        if (waiter.lease.own()) {
            return Integer.MAX_VALUE;
        }
        return 2 * waiter.depth() + (waiter.lease.flow == Flow.HEALTH_CHECK ? 1 : 0);
    }
}
