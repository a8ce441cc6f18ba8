package io.github.poolsizing.control;

import java.util.OptionalDouble;

/**
 * Weighs the trials at one size and says where to go next. It moves only when the gain differs from {@link #WORTHWHILE}
 * by more than the noise. Its stride lengthens while it keeps its direction and halves when it turns, so it crosses a
 * wide range in a few steps and then closes in.
 *
 * @param weight the sum of the trials' inverse variances
 * @param noise the usual variance of one slot
 * @param lastMove the logarithm of the last change of size; 0 before the first
 * @param undecided trials since the last move that was more than fine adjustment
 * @param hold the mean hold at the first of them, by which a change of workload is noticed; 0 before that
 * @param refutedAt the mean hold when a trial last spoke against growth; 0 if none has
 * @param shown the gain that led to the last move; NaN if there is none
 */
record Search(
        double weight,
        double weightedGain,
        double noise,
        double lastMove,
        int undecided,
        double hold,
        double refutedAt,
        double shown) {

    static final Search FRESH = new Search(0, 0, 0.07 * 0.07, 0, 0, 0, 0, Double.NaN);

    /** 10% more connections have to buy 1.2% more throughput. */
    private static final double WORTHWHILE = 0.12;

    /** Replicas without a queue sit a trial out, and what the others take from them looks like a gain. */
    private static final double WORTHWHILE_IN_FLEET = 0.3;

    private static final double DOUBLE = Math.log(2);
    private static final double SMALLEST_MOVE = Math.log(1.1);
    private static final double NEW_WORKLOAD = Math.log(1.6);

    double gain() {
        return weightedGain / weight;
    }

    /** Whether trials can become rare: only the ceiling stops growth, or the size has held with no large gain in sight. */
    boolean settled(boolean canGrow) {
        boolean heldBack = !canGrow && undecided >= 2 && weight > 0 && gain() - 1.5 * error() > WORTHWHILE;
        return heldBack || (undecided >= 5 && !(canGrow && promising()));
    }

    /** Whether the trials leave a large gain possible. */
    boolean promising() {
        return weight > 0 && gain() + 1.5 * error() >= 0.6;
    }

    /** Whether nothing is known of the present workload. */
    boolean blank() {
        return weight == 0 && lastMove == 0;
    }

    /** Whether the trials leave both a large gain and none at all possible. */
    boolean lost() {
        return promising() && error() > 0.2;
    }

    OptionalDouble clearGain() {
        // The gain that led to a move was picked for being large, so each later trial counts as much as it does.
        double clear = weight == 0 ? shown : error() < 0.2 ? gain() : (shown + undecided * gain()) / (undecided + 1);
        return Double.isNaN(clear) ? OptionalDouble.empty() : OptionalDouble.of(clear);
    }

    boolean outdatedBy(Holds holds) {
        return hold > 0
                && Math.abs(Math.log(holds.mean() / hold))
                        > NEW_WORKLOAD + 2 * Math.sqrt(holds.spread() / holds.count());
    }

    /** Whether nothing has spoken against growth, for holds anywhere near this long. */
    boolean hopeful(Holds holds) {
        return holds.mean() > 4 * refutedAt;
    }

    Search restarted() {
        return new Search(0, 0, noise, 0, 0, 0, refutedAt, Double.NaN);
    }

    Search refuted(Holds holds) {
        return new Search(weight, weightedGain, noise, lastMove, undecided, hold, holds.mean(), shown);
    }

    Search with(Trial.Result trial, Holds holds) {
        double variance =
                Math.max(0.02 * 0.02 + trial.chance(), (2 * noise + trial.noise()) / 3) / Math.pow(trial.contrast(), 2);
        double keep = 0.85; // old trials fade, so that a slow change of workload is followed
        return new Search(
                weight * keep + 1 / variance,
                weightedGain * keep + trial.gain() / variance,
                noise * 0.8 + 0.2 * Math.min(trial.noise(), 9 * noise),
                lastMove,
                undecided + 1,
                hold > 0 ? hold : holds.mean(),
                refutedAt,
                shown);
    }

    int target(int size, boolean alone) {
        double worthwhile = alone ? WORTHWHILE : WORTHWHILE_IN_FLEET;
        double error = error();
        double gain = gain();
        if (gain - 1.5 * error > worthwhile) {
            double move = Math.min(stride(1), Math.log(1 + Math.min(1, 1.25 * gain)));
            return Math.max(size + 1, (int) Math.round(size * Math.exp(move)));
        }
        if (gain + 1.5 * error < worthwhile) {
            // Where more connections do harm, the best size lies far below. Where they only do not help, it may be
            // near.
            double move = Math.min(stride(-1), gain + error < -0.05 ? 2 * DOUBLE : DOUBLE / 2);
            return Math.min(size - 1, (int) Math.round(size * Math.exp(-move)));
        }
        return size;
    }

    Search moved(int from, int to) {
        double move = Math.log((double) to / from);
        boolean small = Math.abs(to - from) <= Math.max(1, from / 5);
        boolean turned = move * lastMove < 0;
        return new Search(0, 0, noise, move, small && turned ? undecided : 0, small ? hold : 0, refutedAt, gain());
    }

    private double error() {
        return 1 / Math.sqrt(weight);
    }

    private double stride(int direction) {
        if (lastMove == 0) {
            return direction > 0 ? DOUBLE : 1.5 * DOUBLE;
        }
        return Math.max(SMALLEST_MOVE, Math.abs(lastMove) * (lastMove * direction > 0 ? 1.5 : 0.5));
    }
}
