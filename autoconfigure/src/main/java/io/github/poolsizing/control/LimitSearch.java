package io.github.poolsizing.control;

import io.github.poolsizing.control.Decision.Cause;
import io.github.poolsizing.control.Timetable.Round;
import io.github.poolsizing.gate.GateLimits;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Seeks the limit in SQL that gives the most throughput. It starts at the formula, and moves only while a queue stands.
 *
 * <p>It asks one {@link Question} at a time. A lone replica asks after a move or a change in the load, and otherwise once
 * a cycle. A fleet asks by the {@link Timetable}. Nothing carries over from one question to the next, so replicas that
 * have disagreed start level again.
 */
final class LimitSearch {

    /** Throughput or hold time that changes by this factor is another workload. */
    private static final double NEW_WORKLOAD = 1.6;

    /** A change by this factor makes a lone replica ask again. */
    private static final double DRIFT = 1.25;

    /** A step down is taken back if the pool did this much better before, as when other replicas have not followed. */
    private static final double SLOWER = 1.1;

    /** A fleet takes a whole cycle to regain a result, so one pause must not cost it. In seconds. */
    private static final double DOUBT_IN_FLEET = 0.5;

    /** A result is forgotten when it has had no effect for this long. */
    private static final double FORGET_SECONDS = 60;

    // A lone replica's slots, in milliseconds, and how many of them it rests before it asks again.
    private static final long SHORTEST_SLOT = 200;
    private static final long LONGEST_SLOT = 12_800;
    private static final int SLOTS_OF_REST = 64;

    /** For a limit that puts more on the database than a plain pool would, and gains little by it. */
    private static final int SLOTS_OF_SHORT_REST = 16;

    /** Where a step down came from, and how the pool did there. */
    private record StepDown(Setting from, Totals before) {}

    private final RecentLoad load = new RecentLoad();
    private final TrialResults results = new TrialResults();

    /** Null while the formula applies. */
    private @Nullable Setting found;

    private @Nullable Question question;
    private @Nullable Trial trial;

    /** The workload on which the present results rest. */
    private @Nullable Totals reference;

    /** Null unless the last move was a step down. */
    private @Nullable StepDown stepDown;

    // What a lone replica has yet to ask, and the load and the time since it last had an answer.
    private boolean askMore = true;
    private boolean askFewer = true;
    private @Nullable Totals lastAnswered;
    private double restedSeconds;

    /** Whether the questions have been answered before, under this setting and workload. */
    private boolean repeating;

    /** When the last round of a fleet's question starts. */
    private long lastRoundStart;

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
        return trial != null && trial.trying() ? trial.candidate.within(bounds) : setting(bounds);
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
                decision = judge(running, bounds);
            }
        }
        boolean lift = liftWanted && suspended() && (bounds.alone() || Timetable.forLifts(sample));
        if (trial == null && load.telling() && !((lift || anyLift) && bounds.alone())) {
            trial = bounds.alone() ? planAlone(bounds, sample) : planInFleet(bounds, sample);
        }
        lifted = lift && trial == null;
        return decision;
    }

    private Setting setting(Bounds bounds) {
        return (found != null ? found : Setting.ofFormula(bounds)).within(bounds);
    }

    /** Gives up what the load no longer bears out. */
    private @Nullable Decision review(Bounds bounds, Sample sample, boolean disturbed) {
        boolean used = sample.waiting() > 0 || sample.gate().inSql() > bounds.baseline();
        unusedSeconds = used ? 0 : unusedSeconds + sample.seconds();
        if (unusedSeconds > FORGET_SECONDS) {
            return restart(bounds, "no caller has queued for a minute, so back to the formula");
        }
        Totals recent = load.totals();
        StepDown last = stepDown;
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
            if (suspended() && load.slowerThan(reference, NEW_WORKLOAD) && !stillPays) {
                return restart(bounds, "the workload has changed, so the baseline applies again");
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
        boolean moves = !setting(bounds).equals(Setting.ofFormula(bounds));
        Decision decision = moveTo(null, null, bounds, reason);
        results.forget();
        unusedSeconds = 0;
        return moves ? decision : null;
    }

    /** {@code expected} is how the pool has done at that setting, if that is known. */
    private Decision moveTo(@Nullable Setting next, @Nullable Totals expected, Bounds bounds, String reason) {
        int from = setting(bounds).limit();
        found = next;
        reference = expected;
        load.startFrom(expected == null ? Totals.NONE : expected);
        stepDown = null;
        results.moved();
        askAnew();
        return new Decision(from, setting(bounds).limit(), Cause.THROUGHPUT, reason);
    }

    private void askAnew() {
        question = null;
        trial = null;
        lastAnswered = null;
        repeating = false;
        askMore = true;
        askFewer = true;
    }

    private @Nullable Trial planAlone(Bounds bounds, Sample sample) {
        long slot = (long) Math.max(SHORTEST_SLOT, Math.min(load.totals().millisFor(4, 40), LONGEST_SLOT));
        boolean doubtful = setting(bounds).limit() > bounds.baseline() && results.fewerCostLittle();
        int rest = doubtful ? SLOTS_OF_SHORT_REST : SLOTS_OF_REST;
        restedSeconds += sample.seconds();
        if (question == null && (1000 * restedSeconds > rest * slot || load.differsFrom(lastAnswered, DRIFT))) {
            askMore = true;
            askFewer = true;
        }
        if (load.growing()) {
            return null;
        }
        if (question != null && !mayTry(question, slot, bounds, sample)) {
            question = null;
        }
        if (question == null && askFewer) {
            question = ask(false, slot, bounds, sample);
        }
        // Never so in a fleet, where those who did try more would be flattered.
        if (question == null && askMore && (suspended() || !results.fewerAsFast())) {
            question = ask(true, slot, bounds, sample);
        }
        Question open = question;
        return open == null ? null : begin(open, new Round(sample.clockMillis(), slot, open.more, true, 0), bounds);
    }

    private @Nullable Trial planInFleet(Bounds bounds, Sample sample) {
        Round round = Timetable.beginning(sample, load.smoothedSlot(), suspended());
        if (round == null) {
            return null;
        }
        if (round.first()) {
            question = ask(round.more(), round.slotMillis(), bounds, sample);
            lastRoundStart = round.lastStart();
        }
        Question open = question;
        return open != null && round.lastStart() == lastRoundStart && mayTry(open, round.slotMillis(), bounds, sample)
                ? begin(open, round, bounds)
                : null;
    }

    private @Nullable Question ask(boolean more, long slotMillis, Bounds bounds, Sample sample) {
        Question asked = new Question(more, setting(bounds), bounds, load.totals());
        return mayTry(asked, slotMillis, bounds, sample) ? asked : null;
    }

    private boolean mayTry(Question asked, long slotMillis, Bounds bounds, Sample sample) {
        if (asked.candidate().equals(setting(bounds)) || asked.alone() != bounds.alone()) {
            return false;
        }
        if (asked.more) {
            return suspended() || sample.gate().active() < bounds.ceiling() - 1;
        }
        // Lending less than the baseline may add a slot to every wait. That is risked only where the slot is short, or
        // the queue has stood far longer anyway, and never where it could bring a caller near its timeout.
        double slot = slotMillis / 1000.0;
        boolean affordable = (slotMillis <= Timetable.SHORTEST_SLOT || load.queueSeconds() > 10 * slot)
                && sample.gate().longestWait() + slot < sample.timeoutSeconds() / 2;
        // While connections are still opening, a lower limit looks level only because the pool has yet to reach it.
        return !sample.opening() && (affordable || !asked.candidate().suspended());
    }

    private Trial begin(Question open, Round round, Bounds bounds) {
        Totals recent = load.totals();
        reference = reference == null ? recent : reference;
        holdAtBaseline = suspended() ? holdAtBaseline : recent.hold();
        return new Trial(open.candidate(), round, recent, bounds.alone());
    }

    private @Nullable Decision judge(Trial done, Bounds bounds) {
        Question asked = question;
        Trial.Result result = done.result().orElse(null);
        if (asked == null || result == null) {
            if (asked != null && asked.givesUpAfterBlank()) {
                close(asked);
            }
            return null;
        }
        double variance = results.add(result);
        Question.Answer answer = asked.alone()
                ? asked.addAlone(result, variance, repeating)
                : asked.addInFleet(result, variance, done.round.left());
        if (answer == Question.Answer.YES) {
            return follow(asked, result, bounds);
        }
        if (answer == Question.Answer.NO) {
            results.answered(asked, result, false);
            close(asked);
        }
        return null;
    }

    private void close(Question asked) {
        question = null;
        askMore &= !asked.more;
        askFewer &= asked.more;
        repeating |= !askMore || results.fewerAsFast();
        lastAnswered = load.totals();
        restedSeconds = 0;
    }

    private Decision follow(Question won, Trial.Result result, Bounds bounds) {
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
        // A replica that had more than the rest of its fleet loses by giving that up, and must not take it back.
        boolean mayUndo = !won.more && (bounds.alone() || suspended());
        stepDown = mayUndo ? new StepDown(present, result.present()) : null;
        askMore = won.more;
        askFewer = !won.more;
        restedSeconds = 0;
        return decision;
    }
}
