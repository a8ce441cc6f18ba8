package io.github.poolsizing.control;

import org.jspecify.annotations.Nullable;

/**
 * A step down that is taken back if throughput falls, with how the pool did before it.
 *
 * <p>One kind follows trials, and lies below the baseline. The other is the cut from a formula above the baseline to the
 * baseline. That comes first and is judged afterwards, during a probation: what a plain pool does needs no proof, and a
 * trial would keep a convoy on a lock long for seconds.
 */
final class StepDown {

    private static final double LEAST_PROBATION_MILLIS = 1500;

    /** Null for the cut, since the formula may change meanwhile. */
    private final @Nullable Setting from;

    private Totals before;
    private double probationSeconds;

    /** Whether a trial has let callers in since, who must not count for the formula. */
    private boolean tried;

    private StepDown(@Nullable Setting from, Totals before) {
        this.from = from;
        this.before = before;
    }

    static StepDown afterTrials(Setting from, Totals before) {
        return new StepDown(from, before);
    }

    /** A fleet's probation is twice as long, because it acts only on a fall that lasts. */
    static StepDown cutFromFormula(Bounds bounds, Totals before) {
        StepDown step = new StepDown(null, before);
        step.probationSeconds =
                (bounds.alone() ? 1 : 2) * Math.max(LEAST_PROBATION_MILLIS, before.millisFor(8, 80)) / 1000;
        return step;
    }

    boolean cut() {
        return from == null;
    }

    Setting from(Bounds bounds) {
        return from != null ? from : Setting.ofFormula(bounds);
    }

    Totals before() {
        return before;
    }

    boolean onProbation() {
        return probationSeconds > 0;
    }

    /** After the probation, a change of throughput is the load's doing. */
    boolean reversible() {
        return !cut() || onProbation();
    }

    /** Those whom the formula let in still count for it, since a burst shows its pace only when most of it has ended. */
    void add(Sample sample, Totals recent, Bounds bounds, boolean inTrial) {
        tried |= inTrial;
        if (onProbation() && !tried && sample.gate().inSql() > bounds.baseline() && recent.rate() > before.rate()) {
            before = recent;
        }
        probationSeconds -= sample.seconds();
    }
}
