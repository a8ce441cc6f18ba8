package io.github.poolsizing.control;

import io.github.poolsizing.control.Decision.Cause;
import io.github.poolsizing.sizing.Sizing;
import java.util.Locale;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * The size of an adaptive pool, as a pure function of what the pool has seen.
 *
 * <ul>
 *   <li>Until something is measured, the size is the formula's.
 *   <li>While callers queue, {@link Climb} seeks the smallest size at which throughput stops rising.
 *   <li>After a whole window without a queue it falls to the {@link Peak}, and the first queue brings it back.
 *   <li>{@link Relief} stands in for connections that are stuck, and nothing is learned while they pile up.
 * </ul>
 *
 * An instance never changes once {@link #next} has returned it.
 */
public final class Controller {

    /** A full pool may hold connections this much longer, and the database still count as having room. */
    private static final double HARMLESS_SLOWDOWN = 1.3;

    /** Seconds for which the connections for a trial's upper limit stay open after the last queue. */
    private static final double SPARE_STAYS = 60;

    private int size;
    private int start;
    private int lastGood;
    private boolean measured;
    private int spare;
    private Peak peak = Peak.NONE;
    private Holds holds = Holds.NONE;
    private Climb climb = Climb.START;
    private Bursts bursts = Bursts.NONE;
    private Relief relief = Relief.NONE;
    private @Nullable Decision decision;

    private Controller(int size) {
        this.size = size;
        this.start = size;
    }

    public static Controller startingAt(int size) {
        return new Controller(size);
    }

    /** For a pool that is taken over while in use, at another size than the formula's. */
    public static Controller startingAt(int size, int formula) {
        Controller controller = new Controller(size);
        controller.start = formula;
        return controller;
    }

    /** By how much throughput follows the size, from 0 for not at all to 1 for in full. Empty unless trials have shown it. */
    public OptionalDouble gain() {
        return climb.search().clearGain();
    }

    /** The size as operators see it. */
    public int size() {
        return size + relief.connections();
    }

    /** What the gate lends right now, which during a trial is a little less or more than the size. */
    public int limit() {
        Trial trial = climb.trial();
        return trial == null ? size() : Math.min(trial.limit() + relief.connections(), size() + spare);
    }

    /** How many connections the pool may have open. Never above the ceiling. */
    public int room() {
        return size() + spare;
    }

    public Curve curve() {
        return climb.curve();
    }

    /** What the step that led here changed, if anything. */
    public @Nullable Decision decision() {
        return decision;
    }

    public Controller next(Bounds bounds, Sample sample) {
        Controller next = copy();
        Decision move = next.step(bounds, sample);
        if (move != null) {
            next.size = move.to();
            next.bursts = Bursts.NONE;
            next.peak = move.to() > size ? next.peak.disturbed() : next.peak;
            next.climb = move.cause() == Cause.THROUGHPUT ? next.climb : next.climb.resized();
        }
        next.fitExtras(bounds, sample);
        if (next.size() != size()) {
            next.decision = move != null
                    ? new Decision(size(), next.size(), move.cause(), move.reason())
                    : new Decision(size(), next.size(), Cause.LONG_HOLDS, next.reliefReason());
        }
        return next;
    }

    /** A gap this long between samples is a suspended process or a long collection, and says nothing about the pool. */
    static boolean frozen(Sample sample) {
        return sample.seconds() > 1;
    }

    private @Nullable Decision step(Bounds bounds, Sample sample) {
        peak = peak.next(bounds, sample);
        Decision move = followBounds(bounds);
        if (move != null || frozen(sample)) {
            climb = move != null ? climb : climb.paused(sample);
            return move;
        }
        holds = holds.next(sample);
        move = followPeak(bounds, sample);
        if (move != null) {
            return move;
        }

        Climb.Step step = climb.next(size, bounds, sample, holds);
        climb = step.climb();
        move = step.decision() != null ? step.decision() : followBursts(bounds, sample);
        measured |= move != null || climb.search().weight() > 0;
        return move;
    }

    private @Nullable Decision followBounds(Bounds bounds) {
        if (!measured && start != bounds.start()) {
            start = bounds.start();
            // A formula that falls, because replicas arrived, takes no connection that is in use.
            int target = start > size ? start : Math.max(start, Math.min(size, peak.needed(bounds)));
            if (target != size) {
                return new Decision(size, target, Cause.FORMULA, "the formula gives " + start);
            }
        }
        if (size > bounds.ceiling()) {
            return new Decision(size, bounds.ceiling(), Cause.CEILING, "the ceiling is now " + bounds.ceiling());
        }
        return size < bounds.floor()
                ? new Decision(size, bounds.floor(), Cause.FLOOR, "the floor is now " + bounds.floor())
                : null;
    }

    private @Nullable Decision followPeak(Bounds bounds, Sample sample) {
        if (lastGood > 0 && sample.anyoneWaited()) {
            int target = bounds.clamp(lastGood);
            lastGood = 0;
            if (target > size) {
                return new Decision(size, target, Cause.QUEUE, "callers queued, so back to the last good size");
            }
        }
        if (!peak.calmFor(bounds.peakWindow()) || peak.needed(bounds) >= size) {
            return null;
        }
        lastGood = Math.max(lastGood, size);
        measured = true;
        String reason = "at most " + peak.value() + " in use for "
                + bounds.peakWindow().toString().substring(2).toLowerCase(Locale.ROOT) + ", plus "
                + bounds.peakHeadroom() + " headroom";
        return new Decision(size, peak.needed(bounds), Cause.PEAK, reason);
    }

    private @Nullable Decision followBursts(Bounds bounds, Sample sample) {
        int most = bounds.clamp(Sizing.HIKARI_DEFAULT);
        bursts = size >= most || climb.queueLasts() || holds.parked() > 0 ? Bursts.NONE : bursts.next(sample);
        if (!bursts.conclusive() || climb.trial() != null) {
            return null;
        }
        double slowdown = bursts.slowdown();
        bursts = Bursts.NONE;
        if (slowdown > HARMLESS_SLOWDOWN) {
            return null;
        }
        String reason = String.format(
                Locale.ROOT,
                "callers queue in bursts while the database has room: a full pool changes hold times by %+.0f%%",
                100 * (slowdown - 1));
        return new Decision(size, Math.min(most, size + Math.max(1, size / 2)), Cause.BURSTS, reason);
    }

    private void fitExtras(Bounds bounds, Sample sample) {
        relief = relief.next(size, bounds, sample, holds.parked());
        Trial trial = climb.trial();
        if (trial != null && trial.low() < bounds.floor()) {
            climb = climb.paused(sample);
        }
        boolean wanted = trial != null
                || (climb.queueLasts() && sample.succeeded() > 0 && !holds.stuck(size))
                || (spare > 0 && peak.calm() < SPARE_STAYS && lastGood == 0);
        spare = wanted
                ? Math.min((trial == null ? Trial.above(size, bounds) : trial.high()) - size, bounds.ceiling() - size())
                : 0;
    }

    private String reliefReason() {
        return relief.connections() == 0
                ? "the connections that were held for long are back"
                : String.format(
                        Locale.ROOT,
                        "%d held for more than %.1f s; lending %d on top of %d while that lasts",
                        holds.parked(),
                        holds.parkedAfter(),
                        relief.connections(),
                        size);
    }

    private Controller copy() {
        Controller copy = new Controller(size);
        copy.start = start;
        copy.lastGood = lastGood;
        copy.measured = measured;
        copy.spare = spare;
        copy.peak = peak;
        copy.holds = holds;
        copy.climb = climb;
        copy.bursts = bursts;
        copy.relief = relief;
        return copy;
    }
}
