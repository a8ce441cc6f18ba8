package io.github.poolsizing.control;

import org.jspecify.annotations.Nullable;

/**
 * Checks whether the load still bears out the limit, since a result holds only for the load that it was found under. This
 * says what has happened, and {@link LimitSearch} acts on it.
 */
final class ResultReview {

    enum Event {
        NONE,
        /** The limit has had no effect for a minute. */
        UNUSED,
        /** A lone replica's raised limit, or the cut from the formula, has had none for a moment. */
        LULL,
        /** The callers have multiplied under a suspension. */
        QUEUE_GREW,
        /** A queue stands while the formula lets more into SQL than the baseline would. */
        FORMULA_UNPROVEN,
        /** Throughput has risen by more than the cut can explain, so the formula was measured in a stall. */
        STALL_ENDED,
        /** The pool did better before its last step down. */
        THROUGHPUT_FELL,
        /** The load has become slower, and the limit may now do harm. */
        HARMFUL_CHANGE,
        /** The load has changed, and nothing speaks against the limit yet. */
        OTHER_CHANGE
    }

    /** Throughput or hold time that changes by this factor is another workload. */
    private static final double NEW_WORKLOAD = 1.6;

    /** A step down is taken back if the pool did this much better before, as when other replicas have not followed. */
    private static final double SLOWER = 1.1;

    /** A fleet takes a whole cycle to regain a result, so one pause must not cost it. In seconds. */
    private static final double DOUBT_IN_FLEET = 0.5;

    private static final double UNUSED_SECONDS = 60;

    /** A suspension counts as unused under shorter queues, in which no trial could show that it no longer pays. */
    private static final double TESTING_QUEUE_SECONDS = 0.6;

    /** Or four holds. A fleet keeps a raised limit through a lull, since it would take too long to regain it. */
    private static final double LULL_SECONDS = 0.5;

    /** A queue that has grown ends a suspension at this wait. That is well inside the shortest timeout. */
    private static final double HARMFUL_WAIT_SECONDS = 0.1;

    /** Or at this many more callers, since a web server that runs out of threads hides the rest of their wait. */
    private static final int HARMFUL_CALLERS = 100;

    private final RecentLoad load;

    /** The workload on which the present results rest. */
    private @Nullable Totals reference;

    /** Null unless the last move was one. */
    private @Nullable StepDown stepDown;

    /** The fewest that have held a connection or waited for one since the baseline was suspended. */
    private int fewestCallers;

    /** Whether the cut has been made again after a stall. A second leap is the formula's own fault. */
    private boolean remeasuring;

    private double unusedSeconds;
    private double doubtSeconds;

    ResultReview(RecentLoad load) {
        this.load = load;
    }

    /** {@code expected} is how the pool has done at its new setting, if that is known. */
    void moved(@Nullable Totals expected) {
        reference = expected;
        stepDown = null;
    }

    void steppedDown(StepDown step) {
        stepDown = step;
    }

    void restarted() {
        unusedSeconds = 0;
    }

    void trialBegins() {
        reference = reference == null ? load.totals() : reference;
    }

    @Nullable
    StepDown stepDown() {
        return stepDown;
    }

    boolean onProbation() {
        return stepDown != null && stepDown.onProbation();
    }

    /**
     * @param found what measurements have chosen, or null while the formula applies
     * @param hold the mean hold in seconds, as last measured at a trial or a cut without a suspension
     * @param disturbed whether the sample shows a trial or a lift
     */
    Event next(@Nullable Setting found, double hold, Bounds bounds, Sample sample, boolean disturbed) {
        boolean suspended = found != null && found.suspended();
        boolean raised = found != null && found.within(bounds).limit() > bounds.baseline();
        boolean used = suspended
                ? load.queueSeconds() > TESTING_QUEUE_SECONDS
                : sample.waiting() > 0 || sample.gate().inSql() > bounds.baseline();
        unusedSeconds = used ? 0 : unusedSeconds + sample.seconds();
        if (unusedSeconds > UNUSED_SECONDS) {
            return Event.UNUSED;
        }
        boolean endsInLull = (raised && bounds.alone()) || (stepDown != null && stepDown.cut());
        if (endsInLull && unusedSeconds > Math.max(LULL_SECONDS, 4 * hold)) {
            return Event.LULL;
        }
        remeasuring &= found == null || onProbation();
        // Growth during a trial counts too. A false alarm only brings back what a plain pool does.
        int callers = sample.waiting() + sample.gate().active();
        fewestCallers = suspended ? Math.min(fewestCallers, callers) : callers;
        boolean waitHarms = sample.gate().longestWait() > HARMFUL_WAIT_SECONDS;
        if (suspended && callers > 2 * fewestCallers + (waitHarms ? bounds.baseline() : HARMFUL_CALLERS)) {
            return Event.QUEUE_GREW;
        }
        return found == null && queuesAboveBaseline(bounds, sample)
                ? Event.FORMULA_UNPROVEN
                : ofThroughput(suspended, raised, bounds, sample, disturbed);
    }

    /** A queue for want of logins does not count. */
    private boolean queuesAboveBaseline(Bounds bounds, Sample sample) {
        boolean filling = sample.open() < bounds.formula() && (load.opening() || load.growing());
        return bounds.formula() > bounds.baseline()
                && !filling
                && load.telling()
                && load.totals().meanInSql() > bounds.baseline();
    }

    private Event ofThroughput(boolean suspended, boolean raised, Bounds bounds, Sample sample, boolean disturbed) {
        double rate = load.totals().rate();
        StepDown last = stepDown != null && stepDown.reversible() ? stepDown : null;
        if (last != null) {
            last.add(sample, load.totals(), bounds, disturbed);
            double explained = (double) bounds.formula() / bounds.baseline();
            if (last.onProbation()
                    && !remeasuring
                    && load.exceeds(rate, last.before().rate(), explained)) {
                remeasuring = true;
                return Event.STALL_ENDED;
            }
        }
        boolean fell = last != null && load.exceeds(last.before().rate(), rate, SLOWER);
        boolean changed = load.differsFrom(reference, NEW_WORKLOAD);
        doubtSeconds = fell || changed ? doubtSeconds + (disturbed ? 0 : sample.seconds()) : 0;
        if (!(fell || changed) || (!bounds.alone() && doubtSeconds <= DOUBT_IN_FLEET)) {
            return Event.NONE;
        }
        if (fell) {
            return Event.THROUGHPUT_FELL;
        }
        boolean stillPays = last != null && load.exceeds(rate, last.before().rate(), SLOWER);
        boolean floods = raised && reference != null && load.exceeds(reference.rate(), rate, SLOWER);
        boolean harmful = load.slowerThan(reference, NEW_WORKLOAD) && (suspended ? !stillPays : floods);
        reference = null;
        return harmful ? Event.HARMFUL_CHANGE : Event.OTHER_CHANGE;
    }
}
