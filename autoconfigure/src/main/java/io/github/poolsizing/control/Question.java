package io.github.poolsizing.control;

/**
 * Whether one step up or down pays. Its trials are weighted by their precision, and it ends as soon as the noise allows.
 *
 * <p>A fleet must step down together or not at all, and replicas exchange no messages. So one that is not convinced stays
 * out of the last trial. It then takes the others' share of the database, they see a loss, and nobody moves.
 */
final class Question {

    /** What a step up must gain, and what a step down to the baseline may lose, as a logarithm. */
    static final double WORTHWHILE = 0.03;

    /** Replicas without a queue sit a trial out, and what the others take from them looks like a gain. */
    private static final double WORTHWHILE_IN_FLEET = 0.12;

    /** What fewer than the baseline must gain. Level is not enough. */
    private static final double FASTER = 0.005;

    /** A single trial that falls this far short of what is needed has done so for a reason. */
    private static final double FAR_SHORT = 0.12;

    /** Standard errors by which a result must be clear. Half as many do at the last trial, or where all replicas must agree. */
    private static final double CERTAINTY = 1.5;

    /** A candidate that may still be better than needed by less than this is given up. */
    private static final double NEGLIGIBLE = 0.02;

    /** A gain that this many trials cannot show is too small to matter. */
    private static final int MOST_TRIALS = 8;

    private static final int MOST_BLANKS = 3;

    enum Answer {
        OPEN,
        YES,
        NO
    }

    final boolean more;

    /** Whether it is asked of a lone replica. */
    final boolean alone;

    private final double needed;
    private Setting candidate;
    private boolean turned;
    private boolean convinced;
    private double weight;
    private double weightedChange;
    private double weightedSquares;
    private int ofCandidate;
    private int trials;
    private int blanks;

    Question(boolean more, Setting present, Setting candidate, boolean alone) {
        this.more = more;
        this.alone = alone;
        this.candidate = candidate;
        double worthwhile = alone ? WORTHWHILE : WORTHWHILE_IN_FLEET;
        this.needed = more
                ? (present.suspended() && (alone || !candidate.suspended()) ? FASTER : worthwhile)
                : (candidate.suspended() ? FASTER : -worthwhile);
    }

    Setting candidate() {
        return candidate;
    }

    /** The logarithm of the candidate's throughput over the present one's. */
    double mean() {
        return weightedChange / weight;
    }

    /** One pause can spoil one trial, so a lone replica's no takes two, unless it only {@code repeats} an earlier one. */
    Answer addAlone(Trial.Result result, double variance, boolean repeats) {
        add(result, variance);
        boolean lastChance = trials >= MOST_TRIALS && !candidate.suspended();
        if (clearBy(result.evident() ? 0 : lastChance ? CERTAINTY / 2 : CERTAINTY)) {
            return Answer.YES;
        }
        boolean ends = (hopeless() && (repeats || trials > 1)) || trials >= MOST_TRIALS;
        return turnToWhatKeepsUp(result) || !ends ? Answer.OPEN : Answer.NO;
    }

    /** {@code roundsLeft} is how many more the timetable has for this question. */
    Answer addInFleet(Trial.Result result, double variance, int roundsLeft) {
        add(result, variance);
        if (roundsLeft == 0) {
            // The first try of more flatters those replicas that already had the connections open.
            boolean yes = more
                    ? trials > 1 && clearBy(CERTAINTY) && result.change() > needed
                    : convinced && !farShort(result);
            return yes ? Answer.YES : Answer.NO;
        }
        if (more || turnToWhatKeepsUp(result)) {
            return Answer.OPEN;
        }
        convinced = clearBy(CERTAINTY / 2);
        boolean ends = roundsLeft == 1 ? !convinced : hopeless() && (trials > 1 || farShort(result));
        return ends ? Answer.NO : Answer.OPEN;
    }

    /** Notes a trial that gave no result, and says whether to give up, since bursts may be too short for any. */
    boolean givesUpAfterBlank() {
        return ++blanks >= MOST_BLANKS;
    }

    private void add(Trial.Result result, double variance) {
        weight += 1 / variance;
        weightedChange += result.change() / variance;
        weightedSquares += result.change() * result.change() / variance;
        ofCandidate++;
        trials++;
    }

    private boolean clearBy(double standardErrors) {
        // The candidate may be noisier than the present setting. That shows only from its second trial on.
        double scatter =
                ofCandidate > 1 ? (weightedSquares / weight - mean() * mean()) / (ofCandidate - 1) : 4 / weight;
        return mean() - standardErrors * Math.sqrt(Math.max(1 / weight, scatter)) > needed;
    }

    boolean hopeless() {
        return mean() + CERTAINTY / Math.sqrt(weight) < needed + NEGLIGIBLE;
    }

    private boolean farShort(Trial.Result result) {
        return result.change() < needed - Math.max(FAR_SHORT, Math.sqrt(result.chance()));
    }

    /**
     * A limit that is too low cuts throughput in proportion, so a trial of it shows how many would have kept up. The
     * question turns to that number, once, if it is still well below what is in use. Says whether it did.
     */
    private boolean turnToWhatKeepsUp(Trial.Result result) {
        if (more || turned || trials > 2 || !candidate.suspended() || !farShort(result) || !hopeless()) {
            return false;
        }
        Totals present = result.present();
        double keepsUp =
                Math.ceil(candidate.limit() * present.rate() / result.tried().rate());
        double inUse = candidate.countsPauses() ? present.meanOut() : present.meanInSql();
        turned = keepsUp > candidate.limit() && keepsUp < 0.8 * inUse;
        if (turned) {
            candidate = candidate.withLimit((int) keepsUp);
            convinced = false;
            weight = 0;
            weightedChange = 0;
            weightedSquares = 0;
            ofCandidate = 0;
        }
        return turned;
    }
}
