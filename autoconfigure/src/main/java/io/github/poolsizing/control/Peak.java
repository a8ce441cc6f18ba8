package io.github.poolsizing.control;

import java.math.RoundingMode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * The most connections that were out at once within the peak window. The window slides in {@value #PARTS} parts, so a
 * peak is remembered for at least the window and at most a part longer.
 *
 * @param parts the finished parts, oldest first
 * @param calm seconds since a caller last waited, or the size last rose
 */
public record Peak(List<Integer> parts, int current, double currentAge, double calm) {

    public static final Peak NONE = new Peak(List.of(), 0, 0, 0);

    private static final int PARTS = 16;

    public int value() {
        int most = current;
        for (int part : parts) {
            most = Math.max(most, part);
        }
        return most;
    }

    /** The peak plus headroom. */
    public int needed(Bounds bounds) {
        int peak = value();
        return bounds.clamp(peak + bounds.peakHeadroom().of(peak, RoundingMode.CEILING));
    }

    /** Whether a whole window has gone by without anybody waiting. */
    public boolean calmFor(Duration window) {
        return calm * 1000 >= window.toMillis();
    }

    /** What to recommend for a pool whose size the controller does not set. */
    public int recommendation(Bounds bounds) {
        return calmFor(bounds.peakWindow()) ? needed(bounds) : Math.max(bounds.start(), needed(bounds));
    }

    public Peak next(Bounds bounds, Sample sample) {
        int most = Math.max(current, sample.peak());
        // Low use says nothing about need while the process was frozen or most statements fail at once.
        double seconds = Controller.frozen(sample) || sample.failed() * 2 > sample.returned() ? 0 : sample.seconds();
        double calmNow = sample.anyoneWaited() ? 0 : calm + seconds;
        if ((currentAge + seconds) * PARTS * 1000 < bounds.peakWindow().toMillis()) {
            return new Peak(parts, most, currentAge + seconds, calmNow);
        }
        List<Integer> kept = new ArrayList<>(parts.subList(parts.size() < PARTS ? 0 : 1, parts.size()));
        kept.add(most);
        double partSeconds = bounds.peakWindow().toMillis() / 1000.0 / PARTS;
        double over = currentAge + seconds - partSeconds;
        return new Peak(List.copyOf(kept), sample.active(), Math.min(over, partSeconds), calmNow);
    }

    Peak disturbed() {
        return new Peak(parts, current, currentAge, 0);
    }
}
