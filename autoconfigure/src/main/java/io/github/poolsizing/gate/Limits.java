package io.github.poolsizing.gate;

import org.jspecify.annotations.Nullable;

/**
 * What a gate may lend.
 *
 * @param size how many outermost borrows at once
 * @param ceiling how many borrows at once, nested ones included
 * @param connectionsPerThread the nesting for which connections are kept back, unless deeper nesting is seen
 * @param lane whether one more is kept back for children: threads that holders wait for, and that borrow too
 * @param backlog null while all callers are served in the order of their arrival
 */
public record Limits(
        int size,
        int ceiling,
        int connectionsPerThread,
        boolean lane,
        @Nullable Backlog backlog) {

    /** For a gate that only counts. */
    public static final Limits NONE = new Limits(1 << 29, 1 << 29, 1);

    public Limits(int size, int ceiling, int connectionsPerThread) {
        this(size, ceiling, connectionsPerThread, false, null);
    }

    public boolean limiting() {
        return size < NONE.size;
    }

    /** The same, with connections kept back for at least this nesting. */
    public Limits nestingAtLeast(int depth) {
        return new Limits(size, ceiling, Math.max(connectionsPerThread, depth), lane, backlog);
    }

    public Limits atMost(int most) {
        return new Limits(Math.min(size, most), ceiling, connectionsPerThread, lane, backlog);
    }

    public Limits withLane() {
        return new Limits(size, ceiling, connectionsPerThread, true, backlog);
    }

    public Limits with(@Nullable Backlog next) {
        return new Limits(size, ceiling, connectionsPerThread, lane, next);
    }

    /** Whether a lane would leave outermost borrows at least three quarters of what they have. */
    public boolean laneIsCheap() {
        return 4 * withLane().at(1) >= 3 * at(1);
    }

    /**
     * A borrow at this depth enters while fewer than this are out, which leaves Cm - depth free. Those lie above the
     * size as far as the ceiling has room: within it, one rare nested request would idle much of a small pool.
     */
    int at(int depth) {
        if (depth == Waiter.OWN) {
            return Math.max(size, forChildren());
        }
        return lane && depth == 1 ? Math.max(1, forChildren() - 1) : leavingRoomBelow(depth);
    }

    /** A child may nest too, so the lane takes nothing of what is kept back for that. */
    int forChildren() {
        return leavingRoomBelow(1);
    }

    int forDeepest() {
        return leavingRoomBelow(connectionsPerThread);
    }

    private int leavingRoomBelow(int depth) {
        int most = Math.min(ceiling, size + connectionsPerThread - (lane ? 0 : 1));
        return most - Math.max(0, Math.min(connectionsPerThread, most) - depth);
    }
}
