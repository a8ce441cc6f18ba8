package io.github.poolsizing.control;

import io.github.poolsizing.control.Decision.Cause;
import io.github.poolsizing.control.Timetable.Purpose;
import io.github.poolsizing.control.Timetable.Round;
import io.github.poolsizing.gate.GateLimits;
import java.time.Duration;
import java.util.Locale;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * Seeks the limit in SQL that gives the most throughput. It starts at the formula, and moves only while a queue stands.
 *
 * <ul>
 *   <li>The limit takes a step up if that is clearly worth it, and a step down if the last one clearly is not.
 *   <li>The baseline is suspended only if fewer are clearly faster, and comes back when the workload changes.
 * </ul>
 */
final class LimitSearch {

    /** What a step up must gain, as a logarithm. */
    private static final double WORTHWHILE = 0.03;

    /** Replicas without a queue sit a trial out, and what the others take from them looks like a gain. */
    private static final double WORTHWHILE_IN_FLEET = 0.12;

    /** What fewer than the baseline must gain. Level is not enough. */
    private static final double FASTER = 0.005;

    /** Throughput that falls by less than this is about as fast. */
    private static final double LEVEL = 0.05;

    /** Throughput or hold time that changes by this factor is another workload. */
    private static final double NEW_WORKLOAD = 1.6;

    /** A step down is taken back if the pool did this much better before, as when other replicas have not followed. */
    private static final double SLOWER = 1.1;

    /** A fleet takes a whole cycle to regain a result, so one pause must not cost it. In seconds. */
    private static final double DOUBT_IN_FLEET = 0.5;

    /** The variance of a trial's result, until trials have shown it. */
    private static final double USUAL_NOISE = 0.05 * 0.05;

    /** A result is forgotten when it has had no effect for this long. */
    private static final double FORGET_SECONDS = 60;

    /** Where a step down came from, how the pool did there, and the trials that spoke for it. */
    private record StepDown(Setting from, Totals before, TrialSeries trials) {}

    private final RecentLoad load = new RecentLoad();
    private final TrialSeries more = new TrialSeries();
    private TrialSeries fewer = new TrialSeries();

    /** Null while the formula applies. */
    private @Nullable Setting found;

    private @Nullable Trial trial;

    /** The workload on which the present results rest. */
    private @Nullable Totals reference;

    private Curve curve = Curve.EMPTY;
    private OptionalDouble gain = OptionalDouble.empty();

    /** Null unless the last move was a step down. */
    private @Nullable StepDown stepDown;

    private double noise = USUAL_NOISE;
    private double holdAtBaseline;
    private double unusedSeconds;
    private double doubtSeconds;

    /** 1 or -1 after a step up or down under the present workload, and otherwise 0. */
    private int direction;

    /** Then more will be no faster, and are not tried. Never so in a fleet, where those who did try would be flattered. */
    private boolean fewerAsFast;

    private boolean liftWanted;
    private boolean lifted;
    private int workload;

    /** What the gate is to enforce now, which for a moment during a trial is the candidate. */
    Setting inForce(Bounds bounds) {
        if (lifted) {
            return new Setting(setting(bounds).limit(), GateLimits.Scope.ABOVE_BASELINE);
        }
        return trial != null && trial.trying() ? within(trial.candidate, bounds) : setting(bounds);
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

    /** Whether the last move was a step up, and the next is still in question. */
    boolean climbing() {
        return direction > 0 && !more.settled();
    }

    /** A number that changes whenever the workload counts as new. */
    int workload() {
        return workload;
    }

    Curve curve() {
        return curve;
    }

    /** By how much throughput follows the limit, from 0 for not at all to 1 for in full. Empty until that is clear. */
    OptionalDouble gain() {
        return gain;
    }

    /** Takes a sample, and says why if the setting changed. */
    @Nullable
    Decision next(Bounds bounds, Sample sample) {
        boolean wasLifted = lifted;
        lifted = false;
        if (sample.frozen()) {
            trial = null;
            return null;
        }
        if (wasLifted) {
            load.ignoreFor(sample.seconds() + 2 * holdAtBaseline);
        }
        boolean disturbed = wasLifted || (trial != null && !trial.undisturbed());
        load.add(sample, disturbed);
        boolean used = sample.waiting() > 0 || sample.gate().inSql() > bounds.baseline();
        unusedSeconds = used ? 0 : unusedSeconds + sample.seconds();
        Totals recent = load.totals();
        Setting present = setting(bounds);
        if (unusedSeconds > FORGET_SECONDS) {
            return restart(present, bounds, "no caller has queued for a minute, so back to the formula");
        }
        boolean fell = stepDown != null && load.exceeds(stepDown.before.rate(), recent.rate(), SLOWER);
        boolean changed = reference != null && (farSlower(recent, reference) || farSlower(reference, recent));
        doubtSeconds = fell || changed ? doubtSeconds + (disturbed ? 0 : sample.seconds()) : 0;
        boolean lasting = bounds.alone() || doubtSeconds > DOUBT_IN_FLEET;
        if (lasting && fell && stepDown != null) {
            StepDown undone = stepDown;
            moveTo(undone.from, undone.before);
            fewer = undone.trials;
            return new Decision(
                    present.limit(),
                    undone.from.limit(),
                    Cause.THROUGHPUT,
                    "throughput fell below what it was before the last step down");
        }
        if (lasting && changed && reference != null) {
            boolean stillPays = stepDown != null && load.exceeds(recent.rate(), stepDown.before.rate(), SLOWER);
            if (present.suspended() && farSlower(recent, reference) && !stillPays) {
                return restart(present, bounds, "the workload has changed, so the baseline applies again");
            }
            forgetResults();
            trial = bounds.alone() ? null : trial; // the other replicas count on this one to finish it
        }
        Trial running = trial;
        if (running != null) {
            running.add(sample);
            if (!running.done()) {
                return null;
            }
            trial = null;
            return running.result()
                    .map(result -> judge(running, result, bounds))
                    .orElse(null);
        }
        boolean lift = liftWanted && present.suspended();
        // A lone replica's trial can wait. In a fleet, the others count on this one to take part.
        if (load.queueSeconds() > 0 && recent.succeeded() >= 10 && !((lift || wasLifted) && bounds.alone())) {
            trial = plan(present, bounds, sample);
        }
        lifted = lift && trial == null;
        return null;
    }

    private Setting setting(Bounds bounds) {
        return within(found != null ? found : new Setting(bounds.formula(), GateLimits.Scope.ABOVE_BASELINE), bounds);
    }

    private static Setting within(Setting setting, Bounds bounds) {
        return new Setting(Math.min(setting.limit(), bounds.ceiling()), setting.scope());
    }

    private boolean farSlower(Totals one, Totals other) {
        return load.exceeds(other.rate(), one.rate(), NEW_WORKLOAD)
                || load.exceeds(one.hold(), other.hold(), NEW_WORKLOAD);
    }

    private @Nullable Decision restart(Setting present, Bounds bounds, String reason) {
        moveTo(null, null);
        forgetResults();
        unusedSeconds = 0;
        Setting now = setting(bounds);
        return now.equals(present) ? null : new Decision(present.limit(), now.limit(), Cause.THROUGHPUT, reason);
    }

    private void forgetResults() {
        workload++;
        reference = null;
        noise = USUAL_NOISE;
        curve = Curve.EMPTY;
        gain = OptionalDouble.empty();
        reopenQuestions();
    }

    private void reopenQuestions() {
        direction = 0;
        fewerAsFast = false;
        more.clear();
        fewer = new TrialSeries();
    }

    /** {@code expected} is how the pool has done at that setting, if that is known. */
    private void moveTo(@Nullable Setting next, @Nullable Totals expected) {
        found = next;
        reference = expected;
        load.startFrom(expected == null ? Totals.NONE : expected);
        trial = null;
        stepDown = null;
        reopenQuestions();
    }

    /** A lone replica with an open question starts at once. Otherwise the timetable decides. */
    private @Nullable Trial plan(Setting present, Bounds bounds, Sample sample) {
        Totals recent = load.totals();
        long slot = Timetable.neededSlot(recent);
        Round round = Timetable.beginning(sample, bounds.alone() ? slot : load.smoothedSlot(), bounds.alone())
                .orElse(null);
        Setting higher = present.more(bounds, recent);
        Setting lower = present.fewer(bounds, recent);
        boolean atCeiling = higher.equals(present) || sample.gate().active() >= bounds.ceiling() - 1;
        boolean canRise = present.suspended() || !(fewerAsFast || atCeiling);
        // While connections are still opening, a lower limit looks level only because the pool has yet to reach it.
        boolean canFall = !lower.equals(present)
                && !sample.opening()
                && (!lower.suspended()
                        || affordable(bounds.alone() || round == null ? slot : round.slotMillis(), sample));
        boolean askMore = canRise && direction >= 0 && !more.settled();
        boolean askFewer = canFall && direction <= 0 && !fewer.settled();
        if (bounds.alone() && (askMore || askFewer)) {
            boolean up = askMore && (!askFewer || more.trials() < fewer.trials());
            round = load.growing()
                    ? null
                    : new Round(sample.clockMillis(), slot, up ? Purpose.MORE : Purpose.FEWER_LAST);
        }
        if (round == null) {
            return null;
        }
        boolean wanted = switch (round.purpose()) {
            case MORE -> canRise;
            case FEWER -> canFall;
            case FEWER_AGAIN, FEWER_LAST -> canFall && (bounds.alone() ? askFewer : !fewer.hopeless());
            case REST -> false;
        };
        if (!wanted) {
            return null;
        }
        reference = reference == null ? recent : reference;
        holdAtBaseline = present.suspended() ? holdAtBaseline : recent.hold();
        return new Trial(round.purpose() == Purpose.MORE ? higher : lower, round, recent.hold(), !bounds.alone());
    }

    /**
     * Lending less than the baseline may add a slot to every wait. That is risked only where the slot is short, or the
     * queue has stood far longer anyway, and never where it could bring a caller near its timeout.
     */
    private boolean affordable(long slotMillis, Sample sample) {
        double slot = slotMillis / 1000.0;
        return (slotMillis <= Timetable.SHORTEST_SLOT || load.queueSeconds() > 10 * slot)
                && sample.gate().longestWait() + slot < sample.timeoutSeconds() / 2;
    }

    private @Nullable Decision judge(Trial done, Trial.Result result, Bounds bounds) {
        Setting present = setting(bounds);
        Setting candidate = done.candidate;
        double variance = Math.max(result.chance(), (2 * noise + result.noise()) / 3);
        noise = 0.8 * noise + 0.2 * Math.min(result.noise(), 9 * noise);
        double worthwhile = bounds.alone() ? WORTHWHILE : WORTHWHILE_IN_FLEET;
        double needed = done.more()
                ? (present.suspended() && bounds.alone() ? FASTER : worthwhile)
                : (candidate.suspended() ? FASTER : -Math.max(LEVEL, worthwhile));
        TrialSeries series = done.more() ? more : fewer;
        // In a fleet, the first try of more flatters those replicas that already had the connections open.
        boolean wins = series.wins(result.change(), variance, needed)
                && (done.more() ? bounds.alone() || series.trials() > 1 : done.purpose == Purpose.FEWER_LAST);

        if (!done.more()) {
            fewerAsFast = bounds.alone()
                    && series.mean() > -LEVEL
                    && result.tried().meanInSql() < 0.7 * result.present().meanInSql();
        }
        curve = curve.with(result.present()).with(result.tried());
        if (wins || (series.settled() && (done.more() || more.trials() == 0))) {
            // The first step below the baseline can be far more than a halving.
            double step = Math.max(
                    2, result.present().meanInSql() / Math.max(1, result.tried().meanInSql()));
            gain = OptionalDouble.of((done.more() ? 1 : -1) * series.mean() / Math.log(step));
        }
        if (!wins) {
            return null;
        }
        String reason = String.format(
                Locale.ROOT,
                "%s in SQL changed throughput by %+.0f%% (last trial: %.0f/s with %.1f, %.0f/s with %.1f)%s",
                done.more() ? "more" : "fewer",
                100 * Math.expm1(series.mean()),
                result.present().rate(),
                result.present().meanInSql(),
                result.tried().rate(),
                result.tried().meanInSql(),
                candidate.suspended() ? "; the baseline is suspended while callers queue" : "");
        moveTo(candidate, result.tried());
        load.ignoreFor(2 * result.present().hold());
        direction = done.more() ? 1 : -1;
        stepDown = done.more() ? null : new StepDown(present, result.present(), series);
        return new Decision(present.limit(), candidate.limit(), Cause.THROUGHPUT, reason);
    }
}
