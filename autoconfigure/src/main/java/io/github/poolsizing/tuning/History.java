package io.github.poolsizing.tuning;

import io.github.poolsizing.control.Decision;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A pool's last {@value #KEPT} changes of size, and a count of all of them by kind. */
public final class History {

    static final int KEPT = 50;

    /** A decision and when it was taken. */
    public record Entry(Instant time, Decision decision) {}

    private record Kind(boolean up, Decision.Cause cause) {}

    private final Deque<Entry> entries = new ArrayDeque<>();
    private final Map<Kind, Long> counts = new HashMap<>();

    History() {}

    synchronized void add(Decision decision) {
        if (entries.size() == KEPT) {
            entries.removeFirst();
        }
        entries.addLast(new Entry(Instant.now(), decision));
        counts.merge(new Kind(decision.to() > decision.from(), decision.cause()), 1L, Long::sum);
    }

    /** Oldest first. */
    public synchronized List<Entry> entries() {
        return List.copyOf(entries);
    }

    public synchronized long count(boolean up, Decision.Cause cause) {
        return counts.getOrDefault(new Kind(up, cause), 0L);
    }
}
