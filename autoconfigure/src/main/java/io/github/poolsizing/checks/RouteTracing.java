package io.github.poolsizing.checks;

import java.util.concurrent.atomic.AtomicInteger;

/** Which borrows of a route record their stack: the first ones, and more while it has a leak with no known place. */
final class RouteTracing {

    static final int FIRST = 50;
    static final int AFTER_LEAK = 1000;

    private final AtomicInteger left = new AtomicInteger(FIRST);
    private volatile boolean placeKnown;

    boolean spend() {
        return left.get() > 0 && left.getAndDecrement() > 0;
    }

    void leakedWithStack() {
        placeKnown = true;
        left.updateAndGet(now -> Math.min(now, FIRST));
    }

    void leakedWithoutStack() {
        if (!placeKnown) {
            left.set(AFTER_LEAK);
        }
    }

    boolean placeKnown() {
        return placeKnown;
    }
}
