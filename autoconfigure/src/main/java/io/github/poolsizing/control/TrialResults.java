package io.github.poolsizing.control;

import java.util.List;
import java.util.OptionalDouble;

/** What trials have shown of the present workload. */
public final class TrialResults {

    /** The variance of a trial's result, until trials have shown it. */
    private static final double USUAL_NOISE = 0.05 * 0.05;

    private Curve curve = Curve.EMPTY;
    private double noise = USUAL_NOISE;

    // The gain as measured above the present limit, and below it.
    private OptionalDouble above = OptionalDouble.empty();
    private OptionalDouble below = OptionalDouble.empty();

    private boolean climbing;
    private boolean fewerAsFast;
    private int workload;

    TrialResults() {}

    public List<Curve.Point> curve() {
        return curve.bySize();
    }

    /** By how much throughput follows the limit, from 0 for not at all to 1 for in full. Empty until that is clear. */
    public OptionalDouble gain() {
        return above.isPresent() ? above : below;
    }

    /** Whether the last move was a step up, and the next is still in question. */
    public boolean climbing() {
        return climbing;
    }

    /** A number that changes whenever the workload counts as new. */
    public int workload() {
        return workload;
    }

    /** Then more will be no faster, and need not be tried. */
    boolean fewerAsFast() {
        return fewerAsFast;
    }

    /** What the last try of fewer lost, as a share of what a limit that binds in full would have. */
    double costOfFewer() {
        return below.orElse(0);
    }

    /** Notes a trial, and gives the variance of its result. */
    double add(Trial.Result result) {
        double variance = Math.max(result.chance(), (2 * noise + result.noise()) / 3);
        noise = 0.8 * noise + 0.2 * Math.min(result.noise(), 9 * noise);
        curve = curve.with(result.present()).with(result.tried());
        return variance;
    }

    /** {@code last} is the question's last trial. */
    void answered(Question question, Trial.Result last, boolean followed) {
        // The first step below the baseline can be far more than a halving.
        double step = last.present().meanInSql() / Math.max(1, last.tried().meanInSql());
        double gain = (question.more ? 1 : -1) * question.mean() / Math.log(Math.max(2, step));
        if (followed) {
            below = OptionalDouble.of(gain);
            climbing = question.more;
        } else if (question.more) {
            above = OptionalDouble.of((gain + above.orElse(gain)) / 2);
            climbing = false;
        } else {
            below = OptionalDouble.of((gain + below.orElse(gain)) / 2);
            fewerAsFast = question.mean() > -Question.WORTHWHILE && step > 1.4;
        }
    }

    /** The questions are open again. */
    void reopen() {
        fewerAsFast = false;
    }

    void moved() {
        below = gain();
        above = OptionalDouble.empty();
        climbing = false;
        fewerAsFast = false;
    }

    void forget() {
        moved();
        workload++;
        noise = USUAL_NOISE;
        curve = Curve.EMPTY;
        below = OptionalDouble.empty();
    }
}
