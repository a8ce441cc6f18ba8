package io.github.poolsizing.tuning;

import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** A pool's last 15 minutes, in about 16 kB. */
public final class Timeline {

    static final int STEP_SECONDS = 2;
    static final int KEPT = 450;

    /** The size at the end of one step, and the most connections in use and callers waiting during it. */
    public record Point(long epochSecond, int size, int active, int waiting) {}

    private final Deque<Point> points = new ArrayDeque<>();

    Timeline() {}

    synchronized void add(Instant now, int size, int active, int waiting) {
        long step = now.getEpochSecond() - now.getEpochSecond() % STEP_SECONDS;
        // The wall clock can be set back, and the points must stay in order.
        while (!points.isEmpty() && points.getLast().epochSecond() > step) {
            points.removeLast();
        }
        Point point = new Point(step, size, active, waiting);
        if (!points.isEmpty() && points.getLast().epochSecond() == step) {
            Point last = points.removeLast();
            point = new Point(step, size, Math.max(active, last.active()), Math.max(waiting, last.waiting()));
        } else if (points.size() == KEPT) {
            points.removeFirst();
        }
        points.addLast(point);
    }

    /** Oldest first. */
    public synchronized List<Point> points() {
        return List.copyOf(points);
    }
}
