package io.github.poolsizing.control;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * One experiment: the gate stands a little below the size, above, above and below again, for four equal slots. That
 * order cancels a steady drift in the load. Only the gate moves; no connection is opened or closed for it.
 *
 * @param settle seconds at the start of a slot that still belong to the previous limit
 * @param slot the slot under way; 4 when done
 * @param slotAge seconds spent in it
 */
record Trial(Timetable.Turn turn, double settle, int low, int high, int slot, double slotAge, List<Slot> slots) {

    private static final long SHORTEST_SLOT = 250;

    private static final long LONGEST_SLOT = 16_000;
    private static final double WIDTH = 1.2;

    /** For when noise hides the answer. It widens upwards, where a wrong size costs less. */
    private static final double WIDE = 1.8;

    /** Sums over the measured part of a slot; {@code working} and {@code queueing} are weighted by time. */
    record Slot(double seconds, double succeeded, double held, double working, double queueing) {

        double rate() {
            return succeeded / seconds;
        }

        double inUse() {
            return working / seconds;
        }

        double hold() {
            return held / succeeded;
        }
    }

    /**
     * @param gain the relative change of throughput over the relative change of connections: 1 where throughput follows
     *     the size, 0 where the database has no more to give, negative where more connections do harm
     * @param contrast the logarithm of the ratio of connections
     * @param noise an estimate of the variance of the logarithm of one slot's throughput
     * @param chance the least that this variance can be, given how few and how unequal the holds were
     */
    record Result(
            int low,
            double lowRate,
            int high,
            double highRate,
            double gain,
            double contrast,
            double noise,
            double chance) {}

    static Trial around(int size, Bounds bounds, Timetable.Turn turn, Holds holds, Search search) {
        // At the ceiling a trial has only its lower half, which for a new workload has to be wide enough by itself.
        double below = bounds.alone() && size == bounds.ceiling() && search.blank() ? WIDE : WIDTH;
        boolean wide = bounds.alone() && search.lost();
        int low = bounds.clamp(Math.min(size - 1, (int) Math.round(size / below)));
        int high = wide ? bounds.clamp(Math.max(size + 1, (int) Math.round(size * WIDE))) : above(size, bounds);
        double settle = Math.min(Math.max(0.03, holds.weighted()), turn.slotMillis() / 2000.0);
        Slot empty = new Slot(0, 0, 0, 0, 0);
        return new Trial(turn, settle, low, high, 0, 0, List.of(empty, empty, empty, empty));
    }

    static int above(int size, Bounds bounds) {
        return bounds.clamp(Math.max(size + 1, (int) Math.round(size * WIDTH)));
    }

    /** How long the pool takes to show the effect of a new limit. */
    static double reactionMillis(Holds holds) {
        return 1500 * holds.weighted();
    }

    /** Long enough for the pool to react, and for enough returns: the more, the more their holds differ. */
    static long slotFor(int size, Holds holds) {
        double returns = 10 + 25 * holds.spread();
        double needed = Math.max(reactionMillis(holds), 1000 * returns * holds.mean() / size);
        return Math.max(SHORTEST_SLOT, Math.min(Math.round(needed), LONGEST_SLOT));
    }

    int limit() {
        return slot == 1 || slot == 2 ? high : low;
    }

    boolean done() {
        return slot >= 4;
    }

    Trial next(Sample sample, int parked) {
        double seconds = sample.seconds();
        List<Slot> sums = slots;
        if (slotAge >= settle) {
            Slot sum = slots.get(slot);
            sums = new ArrayList<>(slots);
            sums.set(
                    slot,
                    new Slot(
                            sum.seconds + seconds,
                            sum.succeeded + sample.succeeded(),
                            sum.held + sample.returned() * sample.meanHold(),
                            sum.working + seconds * (working(sample) - parked),
                            sum.queueing + (sample.waiting() > 0 ? seconds : 0)));
        }
        long due = Math.floorDiv(sample.aheadMillis() - turn.start(), turn.slotMillis());
        int slotNow = due < slot - 1 ? 4 : (int) Math.min(4, Math.max(slot, due));
        return new Trial(turn, settle, low, high, slotNow, slotNow == slot ? slotAge + seconds : 0, sums);
    }

    /** A connection on its way from one caller to the next is in use too, though nobody holds it at that instant. */
    private static int working(Sample sample) {
        return sample.waiting() > 0
                ? Math.max(sample.active(), Math.min(sample.peak(), sample.open()))
                : sample.active();
    }

    /** Empty where the queue dried up, work stopped, or the extra connections did not arrive in time. */
    Optional<Result> result(Holds holds) {
        if (slots.stream().anyMatch(each -> each.succeeded < 2 || each.working <= 0)) {
            return Optional.empty();
        }
        Slot below = both(0, 3);
        Slot above = both(1, 2);
        double contrast = Math.log(above.inUse() / below.inUse());
        if (below.queueing < 0.7 * below.seconds || contrast < 0.4 * Math.log((double) high / low)) {
            return Optional.empty();
        }
        double[] x = slots.stream().mapToDouble(each -> Math.log(each.rate())).toArray();
        double gain = (x[1] + x[2] - x[0] - x[3]) / 2 / contrast;
        // What neither the two limits nor a steady drift explains is noise.
        double noise = Math.pow(x[0] - 3 * x[1] + 3 * x[2] - x[3], 2) / 20;
        double returns = below.succeeded / 2;
        double chance = (holds.spread() + 1 / returns) / returns;
        // Long, equal holds that began together end together, and a slot may catch one such wave or two.
        double waves = below.seconds / 2 / holds.mean();
        if (holds.spread() < 0.05 && waves < 8) {
            Result byLength = byLength(below, above, contrast);
            if (byLength.gain > 0.9) {
                return Optional.of(byLength);
            }
            chance += 1 / (20 * waves * waves);
        }
        return Optional.of(new Result(
                low, below.rate(), high, above.rate(), Math.max(-1, Math.min(gain, 1.5)), contrast, noise, chance));
    }

    /**
     * By Little's law, from the length of the holds rather than their number. Lengths lag behind the limit, which
     * flatters growth, so this counts only where they hardly differ.
     */
    private Result byLength(Slot below, Slot above, double contrast) {
        double gain = Math.min(1, 1 - Math.log(above.hold() / below.hold()) / contrast);
        return new Result(low, below.inUse() / below.hold(), high, above.inUse() / above.hold(), gain, contrast, 0, 0);
    }

    private Slot both(int first, int second) {
        Slot a = slots.get(first);
        Slot b = slots.get(second);
        return new Slot(
                a.seconds + b.seconds,
                a.succeeded + b.succeeded,
                a.held + b.held,
                a.working + b.working,
                a.queueing + b.queueing);
    }
}
