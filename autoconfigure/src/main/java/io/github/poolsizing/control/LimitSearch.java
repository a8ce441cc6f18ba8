package io.github.poolsizing.control;

import io.github.poolsizing.control.Decision.Cause;
import io.github.poolsizing.gate.GateLimits;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Seeks the limit in SQL that gives the most throughput. It starts at the formula, and moves only while a queue stands.
 *
 * <ul>
 *   <li>It takes the steps for which trials speak. The {@link Agenda} says which are run.
 *   <li>A formula above the baseline is unproven, so a queue that stands cuts it to the baseline, on {@link Probation}.
 *   <li>It takes that cut back if throughput falls, and likewise the last step down below the baseline.
 *   <li>A result holds for the load that it was found under. A suspension ends if that gets slower or its queue grows. A
 *       raised limit ends if throughput falls, and for a lone replica when the queue has gone.
 * </ul>
 */
final class LimitSearch {

    /** Throughput or hold time that changes by this factor is another workload. */
    private static final double NEW_WORKLOAD = 1.6;

    /** A step down is taken back if the pool did this much better before, as when other replicas have not followed. */
    private static final double SLOWER = 1.1;

    /** A fleet takes a whole cycle to regain a result, so one pause must not cost it. In seconds. */
    private static final double DOUBT_IN_FLEET = 0.5;

    /** A result is forgotten when it has had no effect for this long. */
    private static final double FORGET_SECONDS = 60;

    /** A suspension counts as unused under shorter queues, in which no trial could show that it no longer pays. */
    private static final double TESTING_QUEUE_SECONDS = 0.6;

    /** A raised limit is set aside after this long without use, or four holds. A fleet would take too long to regain it. */
    private static final double LULL_SECONDS = 0.5;

    /** A queue that has grown ends a suspension at this wait. That is well inside the shortest timeout. */
    private static final double HARMFUL_WAIT_SECONDS = 0.1;

    /** Or at this many more callers, since a web server that runs out of threads hides the rest of their wait. */
    private static final int HARMFUL_CALLERS = 100;

    /** Where a step down came from, and how the pool did there. */
    private record StepDown(Setting from, Totals before) {}

    private final RecentLoad load = new RecentLoad();
    private final TrialResults results = new TrialResults();
    private Agenda agenda = new Agenda(load, results);

    /** Null while the formula applies. */
    private @Nullable Setting found;

    private @Nullable Trial trial;

    /** The workload on which the present results rest. */
    private @Nullable Totals reference;

    /** Null unless the last move was a step down below the baseline. */
    private @Nullable StepDown stepDown;

    /** Null unless the last move was the cut from the formula to the baseline. */
    private @Nullable Probation probation;

    /** The fewest that have held a connection or waited for one since the baseline was suspended. */
    private int fewestCallers;

    /** Whether the cut has been made again after a stall. A second leap is the formula's own fault. */
    private boolean remeasuring;

    private double holdAtBaseline;
    private double unusedSeconds;
    private double doubtSeconds;
    private boolean liftWanted;
    private boolean lifted;

    /** What the gate is to enforce now, which for a moment during a trial is the candidate. */
    Setting inForce(Bounds bounds) {
        if (lifted) {
            return new Setting(setting(bounds).limit(), GateLimits.Scope.ABOVE_BASELINE);
        }
        return trial != null && trial.trying() ? trial.question.candidate().within(bounds) : setting(bounds);
    }

    /** Under a suspension, a statement is overdue only when it takes far longer than whole holds did before it. */
    Duration overdueAfter(Bounds bounds) {
        double hold = inForce(bounds).suspended() ? holdAtBaseline : 0;
        return Duration.ofNanos(Math.max(GateLimits.OVERDUE.toNanos(), Math.round(3e9 * hold)));
    }

    /** Whether trials have found fewer than the baseline to be faster. */
    boolean suspended() {
        return found != null && found.suspended();
    }

    /** As {@link Agenda#applicationBound}. */
    boolean applicationBound() {
        return agenda.applicationBound();
    }

    /** While this is set, a suspension is lifted between trials. What the pool does meanwhile is not measured. */
    void liftSuspension(boolean wanted) {
        liftWanted = wanted;
    }

    TrialResults results() {
        return results;
    }

    /** Takes a sample, and says why if the setting changed. */
    @Nullable
    Decision next(Bounds bounds, Sample sample) {
        boolean anyLift = lifted || (suspended() && !bounds.alone() && Timetable.forLifts(sample));
        lifted = false;
        if (sample.frozen()) {
            trial = null;
            return null;
        }
        if (anyLift) {
            load.ignoreFor(sample.seconds() + 2 * holdAtBaseline);
        }
        boolean disturbed = anyLift || (trial != null && trial.disturbs());
        load.add(sample, disturbed || (!bounds.alone() && Timetable.endsSlot(sample)));
        Decision decision = review(bounds, sample, disturbed);
        if (load.totals().seconds() == 0) {
            trial = null; // what it was to be compared with has proved to be a stall
        }
        Trial running = trial;
        if (running != null) {
            running.add(sample);
            if (running.done()) {
                trial = null;
                Trial.Result result = running.result().orElse(null);
                if (agenda.wins(running, result) && result != null) {
                    decision = follow(running.question, result, bounds);
                }
            }
        }
        boolean lift = liftWanted && suspended() && (bounds.alone() || Timetable.forLifts(sample));
        if (trial == null && load.telling() && !onProbation() && !((lift || anyLift) && bounds.alone())) {
            beginTrial(bounds, sample);
        }
        lifted = lift && trial == null;
        return decision;
    }

    private Setting setting(Bounds bounds) {
        return (found != null ? found : Setting.ofFormula(bounds)).within(bounds);
    }

    /** Whether measurements have let more into SQL than a plain pool would. */
    private boolean raised(Bounds bounds) {
        return found != null && setting(bounds).limit() > bounds.baseline();
    }

    /** Gives up what the load no longer bears out. */
    private @Nullable Decision review(Bounds bounds, Sample sample, boolean disturbed) {
        boolean used = suspended()
                ? load.queueSeconds() > TESTING_QUEUE_SECONDS
                : sample.waiting() > 0 || sample.gate().inSql() > bounds.baseline();
        unusedSeconds = used ? 0 : unusedSeconds + sample.seconds();
        if (unusedSeconds > FORGET_SECONDS) {
            return restart(bounds, "no queue has stood for a minute, so back to the formula");
        }
        boolean endsInLull = (raised(bounds) && bounds.alone()) || probation != null;
        if (endsInLull && unusedSeconds > Math.max(LULL_SECONDS, 4 * holdAtBaseline)) {
            Decision decision = moveTo(null, null, bounds, "the queue has gone, so back to the formula");
            agenda.askOnly(true); // the next queue may well be of the same load
            return decision;
        }
        remeasuring &= found == null || onProbation();
        // Growth during a trial counts too. A false alarm only brings back what a plain pool does.
        int callers = sample.waiting() + sample.gate().active();
        fewestCallers = suspended() ? Math.min(fewestCallers, callers) : callers;
        boolean waitHarms = sample.gate().longestWait() > HARMFUL_WAIT_SECONDS;
        if (suspended() && callers > 2 * fewestCallers + (waitHarms ? bounds.baseline() : HARMFUL_CALLERS)) {
            return moveTo(
                    Setting.ofBaseline(bounds), null, bounds, "the queue has grown, so the baseline applies again");
        }
        return found == null && Probation.due(load, bounds, sample)
                ? cutToBaseline(bounds)
                : reviewThroughput(bounds, sample, disturbed);
    }

    private @Nullable Decision cutToBaseline(Bounds bounds) {
        String reason = "callers queue, and more than the baseline is not known to pay";
        Decision decision = moveTo(Setting.ofBaseline(bounds), load.totals(), bounds, reason);
        results.forgetGain();
        probation = new Probation(load, bounds);
        return decision;
    }

    private boolean onProbation() {
        return probation != null && probation.running();
    }

    private @Nullable Decision reviewThroughput(Bounds bounds, Sample sample, boolean disturbed) {
        Totals recent = load.totals();
        StepDown last = stepDown;
        if (probation != null && probation.running()) {
            probation.add(sample, bounds);
            if (!remeasuring && probation.stallEnded(bounds)) {
                remeasuring = true;
                return restart(bounds, "a stall has ended, so back to the formula");
            }
            last = new StepDown(Setting.ofFormula(bounds), probation.atFormula());
        }
        boolean fell = last != null && load.exceeds(last.before.rate(), recent.rate(), SLOWER);
        boolean changed = load.differsFrom(reference, NEW_WORKLOAD);
        doubtSeconds = fell || changed ? doubtSeconds + (disturbed ? 0 : sample.seconds()) : 0;
        if (!bounds.alone() && doubtSeconds <= DOUBT_IN_FLEET) {
            return null;
        }
        if (fell && last != null) {
            return moveTo(
                    last.from, last.before, bounds, "throughput fell below what it was before the last step down");
        }
        if (changed) {
            boolean stillPays = last != null && load.exceeds(recent.rate(), last.before.rate(), SLOWER);
            boolean floods =
                    raised(bounds) && reference != null && load.exceeds(reference.rate(), recent.rate(), SLOWER);
            if (load.slowerThan(reference, NEW_WORKLOAD) && (suspended() ? !stillPays : floods)) {
                return restart(bounds, "the workload has changed, so back to the formula");
            }
            reference = null;
            results.forget();
            if (bounds.alone()) { // the other replicas of a fleet count on this one to finish the question
                askAnew();
            }
        }
        return null;
    }

    private @Nullable Decision restart(Bounds bounds, String reason) {
        Decision decision = moveTo(null, null, bounds, reason);
        results.forget();
        unusedSeconds = 0;
        return decision;
    }

    /** {@code expected} is how the pool has done at that setting, if that is known. Null if the limit stays as it is. */
    private @Nullable Decision moveTo(@Nullable Setting next, @Nullable Totals expected, Bounds bounds, String reason) {
        Setting from = setting(bounds);
        if (suspended() && (next == null || !next.suspended())) {
            load.markHeldUp();
        }
        found = next;
        reference = expected;
        load.startFrom(expected == null ? Totals.NONE : expected);
        stepDown = null;
        probation = null;
        results.moved();
        askAnew();
        Setting to = setting(bounds);
        return to.equals(from) ? null : new Decision(from.limit(), to.limit(), Cause.THROUGHPUT, reason);
    }

    private void askAnew() {
        trial = null;
        agenda = new Agenda(load, results);
    }

    private void beginTrial(Bounds bounds, Sample sample) {
        trial = agenda.plan(setting(bounds), bounds, sample);
        if (trial != null) {
            reference = reference == null ? load.totals() : reference;
            holdAtBaseline = suspended() ? holdAtBaseline : load.totals().hold();
        }
    }

    private @Nullable Decision follow(Question won, Trial.Result result, Bounds bounds) {
        Setting present = setting(bounds);
        String reason = String.format(
                Locale.ROOT,
                "%s in SQL changed throughput by %+.0f%% (last trial: %.0f/s with %.1f, %.0f/s with %.1f)%s",
                won.more ? "more" : "fewer",
                100 * Math.expm1(won.mean()),
                result.present().rate(),
                result.present().meanInSql(),
                result.tried().rate(),
                result.tried().meanInSql(),
                won.candidate().suspended() ? "; the baseline is suspended while callers queue" : "");
        Decision decision = moveTo(won.candidate(), result.tried(), bounds, reason);
        load.ignoreFor(result.evident() ? 0 : 2 * result.present().hold());
        results.answered(won, result, true);
        stepDown = !won.more && suspended() ? new StepDown(present, result.present()) : null;
        agenda.askOnly(won.more);
        return decision;
    }
}
