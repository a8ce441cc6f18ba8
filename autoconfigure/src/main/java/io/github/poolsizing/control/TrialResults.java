package io.github.poolsizing.control;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.SortedMap;
import java.util.TreeMap;

/** What trials have shown of the present workload. */
public final class TrialResults {

    /** The variance of a trial's result, until trials have shown it. */
    private static final double USUAL_NOISE = 0.05 * 0.05;

    private static final int MOST_POINTS = 32;

    /** In the order in which they were last measured. */
    private final Map<Integer, Double> curve = new LinkedHashMap<>(16, 0.75f, true);

    private double noise = USUAL_NOISE;

    // The gain as measured above the present limit, and below it.
    private OptionalDouble above = OptionalDouble.empty();
    private OptionalDouble below = OptionalDouble.empty();

    private boolean climbing;
    private boolean fewerAsFast;
    private boolean fewerCostLittle;
    private int workload;

    TrialResults() {}

    /** Successful borrows per second by connections in SQL, for the {@value #MOST_POINTS} numbers that were tried last. */
    public SortedMap<Integer, Double> curve() {
        return new TreeMap<>(curve);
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

    /** Whether far fewer have been tried, and lost only a small part of what a limit that binds in full would have. */
    boolean fewerCostLittle() {
        return fewerCostLittle;
    }

    /** Whether the step up to the present limit gained little, or is not known to have gained. */
    boolean doubtful() {
        return below.orElse(0) < 0.2;
    }

    /** Notes a trial, and gives the variance of its result. */
    double add(Trial.Result result) {
        double variance = Math.max(result.chance(), (2 * noise + result.noise()) / 3);
        noise = 0.8 * noise + 0.2 * Math.min(result.noise(), 9 * noise);
        plot(result.present());
        plot(result.tried());
        return variance;
    }

    private void plot(Totals measured) {
        int inSql = (int) Math.max(1, Math.round(measured.meanInSql()));
        curve.merge(inSql, measured.rate(), (earlier, now) -> 0.7 * earlier + 0.3 * now);
        if (curve.size() > MOST_POINTS) {
            curve.remove(curve.keySet().iterator().next());
        }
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
            boolean farFewer = step > 1.4;
            fewerAsFast = farFewer && question.mean() > -Question.WORTHWHILE;
            fewerCostLittle = farFewer && gain < 0.3;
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
        fewerCostLittle = false;
    }

    void forget() {
        moved();
        workload++;
        noise = USUAL_NOISE;
        curve.clear();
        forgetGain();
    }

    /** After a move, for a limit that is far from those at which the gain was measured. */
    void forgetGain() {
        below = OptionalDouble.empty();
    }
}
