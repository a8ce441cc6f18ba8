package io.github.poolsizing.control;

import io.github.poolsizing.control.Timetable.Turn;
import io.github.poolsizing.control.Timetable.Use;
import io.github.poolsizing.sizing.Sizing;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Runs trials while callers queue, and turns their results into sizes.
 *
 * @param queueing the share of the last half second or so in which callers waited
 * @param idle seconds since the last trial
 */
record Climb(
        Search search,
        Curve curve,
        double queueing,
        @Nullable Trial trial,
        double idle) {

    static final Climb START = new Climb(Search.FRESH, Curve.EMPTY, 0, null, 0);

    /** Trial lengths for which a settled lone replica rests. */
    private static final int REST = 7;

    /** The gain that one replica of several may act on alone: holds that hardly lengthen with the size. */
    private static final double OBVIOUS = 0.8;

    record Step(Climb climb, @Nullable Decision decision) {}

    boolean queueLasts() {
        return queueing > 0.75;
    }

    /** Follows the queue, and gives up the trial under way. */
    Climb paused(Sample sample) {
        return between(search, curve).following(sample);
    }

    /** After a change of size for any other reason, the trials at the old size no longer apply. */
    Climb resized() {
        return between(search.restarted(), curve);
    }

    Step next(int size, Bounds bounds, Sample sample, Holds holds) {
        Climb now = following(sample);
        double reaction = Trial.reactionMillis(holds);
        long slot = Trial.slotFor(size, holds);
        int usual = bounds.clamp(Sizing.HIKARI_DEFAULT);
        boolean hopeful = search.hopeful(holds) && size < usual && !holds.stuck(size);
        boolean slow = (bounds.alone() ? slot : reaction) > Timetable.QUICK_SLOT;
        if (hopeful && slow && now.queueLasts() && sample.succeeded() > 0) {
            String reason = String.format(
                    Locale.ROOT,
                    "callers queue behind holds of about %.0f ms, which take long to measure;"
                            + " measuring on from HikariCP's default",
                    holds.weighted() * 1000);
            return new Step(now.resized(), new Decision(size, usual, Decision.Cause.LONG_HOLDS, reason));
        }
        Optional<Turn> fleets = bounds.alone() ? Optional.empty() : Timetable.fleetTurn(sample, reaction);
        if (trial != null) {
            Trial running = trial.next(sample, holds.parked());
            if (running.done()) {
                return now.conclude(running, size, bounds, sample, holds);
            }
            // Holds that have become much shorter allow a new trial that ends sooner than this one.
            boolean overtaken = bounds.alone() && slot * 4 <= running.turn().slotMillis();
            boolean inTheWay = running.turn().use() == Use.HINT && fleets.isPresent();
            if (!overtaken && !inTheWay) {
                return new Step(now.running(running), null);
            }
            now = now.between(search, curve);
        }
        now = now.upToDate(holds);
        if (!now.queueLasts() || bounds.floor() == bounds.ceiling() || holds.mean() == 0) {
            return new Step(now, null);
        }
        Turn turn = fleets.orElse(null);

        boolean connecting = sample.open() < size && now.idle < 2;
        boolean resting = now.search.settled(size < bounds.ceiling()) && now.idle * 1000 < REST * 4 * slot;
        if (turn == null && !connecting && !holds.stuck(size) && (bounds.alone() ? !resting : hopeful)) {
            turn = new Turn(sample.clockMillis(), slot, bounds.alone() ? Use.EVIDENCE : Use.HINT);
        }
        return new Step(turn == null ? now : now.running(Trial.around(size, bounds, turn, holds, now.search)), null);
    }

    private Step conclude(Trial done, int size, Bounds bounds, Sample sample, Holds holds) {
        Use use = done.turn().use();
        Trial.Result result = done.result(holds).orElse(null);
        if (result == null || use == Use.NONE || holds.stuck(size)) {
            return new Step(between(search, curve), null);
        }
        Climb current = upToDate(holds);
        Search weighed = current.search.with(result, holds);
        if (use == Use.HINT && result.gain() < OBVIOUS) {
            // One that noise may have spoilt is run again, since the fleet's next trial can be 20 s away.
            return new Step(between(weighed.promising() ? search : search.refuted(holds), curve), null);
        }
        int wanted = weighed.target(size, bounds.alone());
        if (bounds.alone() && wanted > size && weighed.gain() >= OBVIOUS && weighed.hopeful(holds)) {
            // A replica that starts under load is worse off than on HikariCP's default for every second of doubling.
            // Not so in a fleet, where newcomers that leap would fill the server before siblings have made room.
            wanted = Math.max(wanted, Sizing.HIKARI_DEFAULT);
        }
        weighed = wanted > size || weighed.promising() ? weighed : weighed.refuted(holds);
        Curve measured = current.curve.with(result.low(), result.lowRate()).with(result.high(), result.highRate());
        int callers = Math.max(size + 1, sample.active() + sample.waiting());
        int most = use == Use.HINT ? Math.min(callers, Sizing.HIKARI_DEFAULT) : callers;
        int target = bounds.clamp(Math.min(wanted, most));
        if (target == size) {
            return new Step(between(use == Use.HINT ? current.search : weighed, measured), null);
        }
        String reason = String.format(
                Locale.ROOT,
                "%s: 10%% more connections change it by %+.1f%% (last trial: %.0f/s with %d, %.0f/s with %d)",
                target > size ? "throughput still rises with the size" : "throughput no longer rises with the size",
                10 * weighed.gain(),
                result.lowRate(),
                result.low(),
                result.highRate(),
                result.high());
        return new Step(
                between(weighed.moved(size, target), measured),
                new Decision(size, target, Decision.Cause.THROUGHPUT, reason));
    }

    private Climb upToDate(Holds holds) {
        return search.outdatedBy(holds) ? new Climb(search.restarted(), Curve.EMPTY, queueing, null, idle) : this;
    }

    private Climb following(Sample sample) {
        double share = queueing + ((sample.waiting() > 0 ? 1 : 0) - queueing) * Math.min(1, sample.seconds() / 0.5);
        return new Climb(search, curve, share, trial, idle + sample.seconds());
    }

    private Climb running(Trial next) {
        return new Climb(search, curve, queueing, next, 0);
    }

    private Climb between(Search nextSearch, Curve nextCurve) {
        return new Climb(nextSearch, nextCurve, queueing, null, 0);
    }
}
