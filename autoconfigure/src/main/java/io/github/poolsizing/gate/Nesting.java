package io.github.poolsizing.gate;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLongArray;

/** When each depth of nesting was last seen. */
final class Nesting {

    /** Deeper than this is a batch that takes connections in bulk; keeping that many back would idle the pool. */
    private static final int DEEPEST = 8;

    private static final long NEVER = Long.MIN_VALUE;

    private final AtomicLongArray lastSeen = new AtomicLongArray(DEEPEST + 1);

    Nesting() {
        forget(Duration.ZERO);
    }

    /** Returns whether the depth is news. */
    boolean saw(int depth) {
        return depth <= DEEPEST && lastSeen.getAndSet(depth, System.nanoTime()) == NEVER;
    }

    int deepest() {
        int depth = DEEPEST;
        while (depth > 1 && lastSeen.get(depth) == NEVER) {
            depth--;
        }
        return depth;
    }

    void forget(Duration olderThan) {
        for (int depth = 2; depth <= DEEPEST; depth++) {
            lastSeen.updateAndGet(
                    depth, seen -> olderThan.isZero() || System.nanoTime() - seen > olderThan.toNanos() ? NEVER : seen);
        }
    }
}
