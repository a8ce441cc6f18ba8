package io.github.poolsizing.control;

import io.github.poolsizing.control.Decision.Cause;
import io.github.poolsizing.gate.GateLimits;
import java.time.Duration;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Seeks the limit in SQL that gives the most throughput. It starts at the formula, and moves only while a queue stands.
 * It takes the steps for which trials speak, and gives up what the load no longer bears out. The {@link Agenda} says which
 * trials are run, and the {@link ResultReview} when a result ends.
 */
final class LimitSearch {

    private final RecentLoad load = new RecentLoad();
    private final TrialResults results = new TrialResults();
    private final ResultReview review = new ResultReview(load);
    private Agenda agenda = new Agenda(load, results);

    /** Null while the formula applies. */
    private @Nullable Setting found;

    private @Nullable Trial trial;

    private double holdAtBaseline;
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
        Decision decision = react(review.next(found, holdAtBaseline, bounds, sample, disturbed), bounds);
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
        if (trial == null && load.telling() && !((lift || anyLift) && bounds.alone())) {
            beginTrial(bounds, sample);
        }
        lifted = lift && trial == null;
        return decision;
    }

    private Setting setting(Bounds bounds) {
        return (found != null ? found : Setting.ofFormula(bounds)).within(bounds);
    }

    private @Nullable Decision react(ResultReview.Event event, Bounds bounds) {
        return switch (event) {
            case NONE -> null;
            case UNUSED -> restart(null, bounds, "no queue has stood for a minute, so back to the formula");
            case STALL_ENDED -> restart(null, bounds, "a stall has ended, so back to the formula");
            case HARMFUL_CHANGE -> {
                // A cut from the formula could not be judged while those whom a higher limit let in are still ending.
                boolean pastFormula =
                        setting(bounds).limit() > bounds.formula() && bounds.formula() > bounds.baseline();
                String reason = "the workload has changed, so back to the " + (pastFormula ? "baseline" : "formula");
                yield restart(pastFormula ? Setting.ofBaseline(bounds) : null, bounds, reason);
            }
            case QUEUE_GREW ->
                moveTo(Setting.ofBaseline(bounds), null, bounds, "the queue has grown, so the baseline applies again");
            case LULL -> {
                Decision decision = moveTo(null, null, bounds, "the queue has gone, so back to the formula");
                agenda.askOnly(true); // the next queue may well be of the same load
                yield decision;
            }
            case FORMULA_UNPROVEN -> {
                String reason = "callers queue, and more than the baseline is not known to pay";
                Decision decision = moveTo(Setting.ofBaseline(bounds), load.totals(), bounds, reason);
                results.forgetGain();
                holdAtBaseline = load.totals().hold();
                review.steppedDown(StepDown.cutFromFormula(bounds, load.totals()));
                yield decision;
            }
            case THROUGHPUT_FELL -> {
                StepDown step = Objects.requireNonNull(review.stepDown());
                String reason = "throughput fell below what it was before the last step down";
                Decision decision = moveTo(step.from(bounds), step.before(), bounds, reason);
                if (step.cut()) {
                    agenda.askOnly(true); // fewer have just been tried
                }
                yield decision;
            }
            case OTHER_CHANGE -> {
                results.forget();
                if (bounds.alone()) { // the other replicas of a fleet count on this one to finish the question
                    askAnew();
                }
                yield null;
            }
        };
    }

    private @Nullable Decision restart(@Nullable Setting from, Bounds bounds, String reason) {
        Decision decision = moveTo(from, null, bounds, reason);
        results.forget();
        review.restarted();
        return decision;
    }

    /** {@code expected} is how the pool has done at that setting, if that is known. Null if the limit stays as it is. */
    private @Nullable Decision moveTo(@Nullable Setting next, @Nullable Totals expected, Bounds bounds, String reason) {
        Setting from = setting(bounds);
        if (suspended() && (next == null || !next.suspended())) {
            load.markHeldUp();
        }
        found = next;
        review.moved(expected);
        load.startFrom(expected == null ? Totals.NONE : expected);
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
        trial = review.onProbation()
                ? agenda.planAfterCut(bounds, sample)
                : agenda.plan(setting(bounds), bounds, sample);
        if (trial != null) {
            review.trialBegins();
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
        if (!won.more && suspended()) {
            review.steppedDown(StepDown.afterTrials(present, result.present()));
        }
        agenda.askOnly(won.more);
        return decision;
    }
}
