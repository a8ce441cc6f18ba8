package io.github.poolsizing.control;

/**
 * A step down that is taken back if throughput falls, with how the pool did before it.
 *
 * <p>One kind follows trials, and lies below the baseline. The other is the cut from a formula above the baseline to the
 * baseline. That comes first and is judged afterwards, during a probation: what a plain pool does needs no proof, and a
 * trial would keep a convoy on a lock long for seconds.
 */
final class StepDown {

    private static final double LEAST_PROBATION_MILLIS = 1500;

    final Setting from;
    final boolean cut;

    private Totals before;
    private double probationSeconds;

    private StepDown(Setting from, Totals before, boolean cut) {
        this.from = from;
        this.before = before;
        this.cut = cut;
    }

    static StepDown afterTrials(Setting from, Totals before) {
        return new StepDown(from, before, false);
    }

    /** A fleet's probation is twice as long, because it acts only on a fall that lasts. */
    static StepDown cutFromFormula(Bounds bounds, Totals before) {
        StepDown step = new StepDown(Setting.ofFormula(bounds), before, true);
        step.probationSeconds =
                (bounds.alone() ? 1 : 2) * Math.max(LEAST_PROBATION_MILLIS, before.millisFor(8, 80)) / 1000;
        return step;
    }

    Totals before() {
        return before;
    }

    boolean onProbation() {
        return probationSeconds > 0;
    }

    /** After the probation, a change of throughput is the load's doing. */
    boolean reversible() {
        return !cut || onProbation();
    }

    /** Those whom the formula let in still count for it, since a burst shows its pace only when most of it has ended. */
    void add(Sample sample, Totals recent, Bounds bounds) {
        if (onProbation() && sample.gate().inSql() > bounds.baseline() && recent.rate() > before.rate()) {
            before = recent;
        }
        probationSeconds -= sample.seconds();
    }
}
