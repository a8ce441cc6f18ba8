package io.github.poolsizing.control;

import io.github.poolsizing.control.Timetable.Round;
import org.jspecify.annotations.Nullable;

/**
 * Which {@link Question} is asked when, under one setting.
 *
 * <p>A lone replica asks at once after a move or a change in the load, and otherwise after a rest. A fleet asks by the
 * {@link Timetable}. No evidence carries over from one question to the next, so replicas that have disagreed start level
 * again.
 */
final class Agenda {

    /** A change of throughput or hold time by this factor makes a lone replica ask again. */
    private static final double DRIFT = 1.25;

    /** What a trial may add to any caller's wait. */
    private static final double HARMLESS_SECONDS = 0.3;

    /** A trial that changes throughput by this logarithm leaves a backlog. */
    private static final double HEAVY_LOSS = -0.25;

    // A lone replica's slots, in milliseconds, and how many of them it rests before it asks again.
    private static final long SHORTEST_SLOT = 200;
    private static final long LONGEST_SLOT = 12_800;
    private static final int SLOTS_OF_REST = 16;

    /** Most limits are questioned again only after this many rests. */
    private static final int RESTS = 4;

    private final RecentLoad load;
    private final TrialResults results;
    private @Nullable Question question;

    // What a lone replica has yet to ask, the load under which it began to, and its rests.
    private boolean askMore = true;
    private boolean askFewer = true;
    private @Nullable Totals askedUnder;
    private double restedSeconds;
    private int rests;

    /** Whether the questions have been answered before, under this setting and workload. */
    private boolean repeating;

    /** Under a suspension every other step up is to the baseline, since small steps may each gain too little to show. */
    private boolean baselineNext;

    /** When the last round of a fleet's question starts. */
    private long lastRoundStart;

    /** Whether the last step down that a fleet tried was given up before the vote. */
    private boolean fewerCostly;

    Agenda(RecentLoad load, TrialResults results) {
        this.load = load;
        this.results = results;
    }

    /** A replica that has just taken a step goes on in that direction. */
    void askOnly(boolean more) {
        askMore = more;
        askFewer = !more;
    }

    /**
     * Whether callers wait for a core, and the limit has little effect. More connections would only cost their logins. A
     * wait for a core alone may be a busy neighbour's doing, and then more can still pay.
     */
    boolean applicationBound() {
        return load.waitsForCores() && results.fewerCostLittle();
    }

    /** The trial that is to begin now, if any. */
    @Nullable
    Trial plan(Setting present, Bounds bounds, Sample sample) {
        return trialIn(
                bounds.alone() ? roundAlone(present, true, bounds, sample) : roundInFleet(present, bounds, sample));
    }

    /**
     * The same while the cut from the formula is on probation. Trials wait for that, unless the cut is too small to show
     * as a fall in throughput. A lone replica may then try more than the formula.
     */
    @Nullable
    Trial planAfterCut(Bounds bounds, Sample sample) {
        boolean small = bounds.formula() < 2 * bounds.baseline();
        return small && bounds.alone() ? trialIn(roundAlone(Setting.ofFormula(bounds), false, bounds, sample)) : null;
    }

    private @Nullable Trial trialIn(@Nullable Round round) {
        return round == null || question == null ? null : new Trial(question, round, load.totals());
    }

    /** Adds a finished trial to its question, and says whether the step is to be taken. */
    boolean wins(Trial trial, Trial.@Nullable Result result) {
        Question asked = trial.question;
        if (result == null) {
            if (asked.givesUpAfterBlank()) {
                close(asked);
            }
            return false;
        }
        if (result.change() < HEAVY_LOSS) {
            load.markHeldUp();
        }
        double variance = results.add(result);
        Question.Answer answer = asked.alone
                ? asked.addAlone(result, variance, repeating)
                : asked.addInFleet(result, variance, trial.round.left());
        if (answer == Question.Answer.NO) {
            results.answered(asked, result, false);
            fewerCostly = asked.more ? fewerCostly : trial.round.left() > 1;
            close(asked);
        }
        return answer == Question.Answer.YES;
    }

    private void close(Question asked) {
        question = null;
        askMore &= !asked.more;
        askFewer &= asked.more;
        baselineNext ^= asked.more;
        repeating |= !askMore || results.fewerAsFast();
        restedSeconds = 0;
    }

    private @Nullable Round roundAlone(Setting present, boolean mayAskFewer, Bounds bounds, Sample sample) {
        long slot = (long) Math.max(SHORTEST_SLOT, Math.min(load.totals().millisFor(4, 40), LONGEST_SLOT));
        restedSeconds += sample.seconds();
        if (question == null) {
            reopenIfDue(present, slot, bounds);
        }
        if (load.growing()) {
            return null;
        }
        Question open = allowed(question, present, slot, bounds, sample);
        if (open == null && question != null && question.hopeless()) {
            close(question); // its own trial may be what has made a second one too risky
        }
        if (open == null && askFewer && mayAskFewer) {
            open = allowed(ask(false, present, bounds), present, slot, bounds, sample);
        }
        // A fleet tries more all the same, since those who did would be flattered by those who did not.
        if (open == null && askMore && (present.suspended() || !(results.fewerAsFast() || applicationBound()))) {
            open = allowed(ask(true, present, bounds), present, slot, bounds, sample);
        }
        question = open;
        askedUnder = askedUnder == null && open != null ? load.totals() : askedUnder;
        return open == null ? null : new Round(sample.clockMillis(), slot, open.more, true, 0);
    }

    /**
     * A new load can have the old one's throughput and holds by chance. A suspension would then keep it far below a plain
     * pool, so more are tried after every rest. A limit above the baseline that gains little is questioned as often.
     */
    private void reopenIfDue(Setting present, long slotMillis, Bounds bounds) {
        boolean all = load.differsFrom(askedUnder, DRIFT);
        if (1000 * restedSeconds > SLOTS_OF_REST * slotMillis) {
            restedSeconds = 0;
            askMore |= present.suspended();
            all |= ++rests >= RESTS || (present.limit() > bounds.baseline() && results.doubtful());
        }
        if (all) {
            askMore = true;
            askFewer = true;
            askedUnder = null;
            rests = 0;
            results.reopen();
        }
    }

    private @Nullable Round roundInFleet(Setting present, Bounds bounds, Sample sample) {
        Round round = Timetable.beginning(sample, load.smoothedSlot(), fewerCostly, present.suspended());
        if (round == null) {
            return null;
        }
        if (round.first()) {
            baselineNext = round.alternate();
            question = ask(round.more(), present, bounds);
            lastRoundStart = round.lastStart();
        }
        question = allowed(question, present, round.slotMillis(), bounds, sample);
        return round.lastStart() == lastRoundStart ? round : null;
    }

    private Question ask(boolean more, Setting present, Bounds bounds) {
        Setting candidate = more ? stepUp(present, bounds) : present.fewer(bounds, load.totals());
        return new Question(more, present, candidate, bounds.alone());
    }

    private Setting stepUp(Setting present, Bounds bounds) {
        return present.suspended() && baselineNext ? Setting.ofBaseline(bounds) : present.more(bounds, load.totals());
    }

    /**
     * The question, unless its candidate may not be tried now. A bad candidate can add a slot to every wait, so a long one
     * is risked only where the queue is not about to pass by itself.
     */
    private @Nullable Question allowed(
            @Nullable Question asked, Setting present, long slotMillis, Bounds bounds, Sample sample) {
        if (asked == null || asked.candidate().equals(present) || asked.alone != bounds.alone()) {
            return null;
        }
        double slot = slotMillis / 1000.0;
        boolean brief = slot <= HARMLESS_SECONDS;
        boolean stood = load.queueSeconds() > 10 * slot;
        boolean pressing =
                load.outrun() || sample.waiting() > 4 * slot * load.totals().rate();
        if (asked.more) {
            boolean affordable = brief || stood || pressing || results.climbing() || !asked.alone;
            return present.suspended() || (affordable && sample.gate().active() < bounds.ceiling() - 1) ? asked : null;
        }
        // Lending less than the baseline must not add to a backlog of our own making, nor bring a caller near its
        // timeout.
        double waitAfter = sample.gate().longestWait() + slot;
        boolean harmless = brief && (pressing || !load.heldUp() || waitAfter <= HARMLESS_SECONDS);
        boolean affordable = (stood || harmless) && waitAfter < sample.timeoutSeconds() / 2;
        // While connections are still opening, a lower limit looks level only because the pool has yet to reach it.
        return !load.opening() && (affordable || !asked.candidate().suspended()) ? asked : null;
    }
}
