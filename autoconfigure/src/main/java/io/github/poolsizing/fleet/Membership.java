package io.github.poolsizing.fleet;

import io.github.poolsizing.database.Census;
import io.github.poolsizing.database.ConnectFailure;
import io.github.poolsizing.fleet.CensusTaker.Ask;
import io.github.poolsizing.fleet.CensusTaker.Counted;
import io.github.poolsizing.fleet.CensusTaker.Failed;
import io.github.poolsizing.fleet.CensusTaker.Result;
import io.github.poolsizing.fleet.CensusTaker.Skipped;
import io.github.poolsizing.sizing.Finding;
import io.github.poolsizing.sizing.Input;
import io.github.poolsizing.sizing.Observed;
import io.github.poolsizing.sizing.Occupancy;
import io.github.poolsizing.sizing.PoolSettings;
import io.github.poolsizing.sizing.Server;
import io.github.poolsizing.sizing.Slots;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * What one pool knows of its server and its fleet. It has no clock, thread or I/O, and is for one thread at a time.
 *
 * <ol>
 *   <li>After three censuses in a row have failed, no earlier one holds the pool back, nor does a sibling's.
 *   <li>A failed login has the limits read again. If its cause is unknown, or most connections break at once, the census
 *       is due at once, since the server may be full or another one.
 *   <li>A role's or a database's limit that starves the pool is read with each census, since it can be lifted silently.
 *   <li>After a failover, or when most connections break at once, the pool keeps to its baseline until the server has
 *       been asked, since a new one may be smaller.
 * </ol>
 */
final class Membership {

    private static final int STALE_AFTER = 3;

    /** How soon to look again for a connection that the application can spare. */
    private static final Duration LOOK_AGAIN = Duration.ofMillis(100);

    private static final Finding UNNAMED = new Finding(
            "SERVICE_UNNAMED",
            "Several applications with the default name use this database, and count as replicas of one service.",
            "Set spring.application.name: the same for all replicas of a service, and another for each service.");

    private final PoolSettings settings;
    private final CensusSchedule schedule;
    private final Allowance allowance;
    private Siblings siblings;
    private Server server;
    private ReplicaCount count;
    private Refusals refusals = Refusals.NONE;
    private Optional<FleetView> fleet = Optional.empty();
    private Optional<Finding> failure = Optional.empty();
    private int failuresInARow;
    private long failedAt;
    private boolean answered;
    private boolean countable;
    private boolean limitsDoubted;
    private boolean starved;
    private boolean closes;

    /** What is being read, until its result has come. */
    private @Nullable Ask asking;

    /** After a failover, the results still to come until one is from the new server. */
    private int resultsAwaited;

    Membership(PoolSettings settings, Input<Boolean> pooler, RandomGenerator random, long now) {
        String why = settings.probe() ? "the database has not been read yet" : "poolsizing.database.probe is false";
        this.settings = settings;
        this.schedule = new CensusSchedule(random);
        this.allowance = new Allowance(settings, now);
        this.siblings = new Siblings(List.of(allowance));
        this.server = Server.unknown(why).reachedThrough(pooler);
        this.count = new ReplicaCount(Input.unknown(why), now, 0);
        this.answered = !settings.probe();
    }

    /** Makes these pools siblings. */
    static void group(List<Membership> onOneServer) {
        Siblings siblings =
                new Siblings(onOneServer.stream().map(pool -> pool.allowance).toList());
        onOneServer.forEach(pool -> pool.siblings = siblings);
    }

    /** {@code result} is that of the last {@link #ask}, once it has come. */
    Standing tick(PoolUse use, @Nullable Result result, long now) {
        boolean broke = 2 * use.open() < Math.min(allowance.use().open(), use.size()) && !closes;
        allowance.tick(use, now);
        siblings.tick(now);
        schedule.tick(use.peak() > 0, use.callersWait());
        closes = use.adaptive() && use.peak() == 0 && (closes || siblings.mustClose(allowance));
        if (result != null) {
            take(result, now);
        }
        Refusals before = refusals;
        refusals = before.next(use.connectFailure(), use.open(), slots(), now);
        limitsDoubted |= broke || (refusals.kind() != null && refusals.since() == now);
        if (broke && countable) {
            resultsAwaited = asking != null ? 2 : 1;
        }
        if (broke || (before.kind() == null && refusals.kind() == ConnectFailure.OTHER)) {
            askAtOnce();
        }
        return standing(use, now);
    }

    boolean hasToClose() {
        return allowance.use().open() > 0 && (closes || siblings.mustClose(allowance));
    }

    /** Does not cut short the pause after a failure, or where there is nothing to count. */
    void askAtOnce() {
        if (countable && failuresInARow == 0) {
            schedule.askAtOnce();
        }
    }

    void serverChanged() {
        resultsAwaited = asking != null ? 2 : 1;
        limitsDoubted = true;
        schedule.askAtOnce();
    }

    /** What to read now. Null if no census is due, or the last one's result has yet to come. */
    @Nullable
    Ask ask(long now) {
        boolean watchful =
                settings.minimumIdle().orElse(1) > 0 && count.replicas().known();
        boolean possible = settings.probe() && allowance.use().size() > 0 && !closes && asking == null;
        if (!possible || !schedule.due(watchful, siblings.turns(allowance, now), now)) {
            return null;
        }
        asking = limitsDoubted ? Ask.ALL_LIMITS : starved ? Ask.ACCOUNT_LIMITS : Ask.CENSUS;
        limitsDoubted = false;
        starved = false;
        return asking;
    }

    private void take(Result result, long now) {
        Ask asked = asking;
        asking = null;
        if (result instanceof Counted counted) {
            counted(counted, now);
        } else if (result instanceof Failed failed) {
            failed(failed, now);
        } else {
            limitsDoubted |= asked == Ask.ALL_LIMITS;
            schedule.askAfter(LOOK_AGAIN, now);
            if (!answered) {
                String why = "in advise mode the pool has had no connection to spare for the starter's queries";
                server = Server.unknown(why).reachedThrough(server.pooler());
                count = new ReplicaCount(Input.unknown(why), now, 0);
            }
        }
        boolean unreached = result instanceof Failed && refusals.kind() != null;
        if (resultsAwaited > 0 && !unreached && --resultsAwaited > 0) {
            schedule.askAtOnce();
        }
        boolean skipped = result instanceof Skipped;
        schedule.tick(skipped || (!answered && failure.isPresent()), false); // so that an unused pool tries again
        answered |= !skipped;
    }

    private void counted(Counted counted, long now) {
        Census census = counted.census();
        Occupancy occupancy = census.occupancy();
        server = counted.server();
        count = count.next(census.replicas(), occupancy != null && occupancy.othersIdle(), now);
        countable = occupancy != null;
        failure = Optional.empty();
        failuresInARow = 0;
        if (occupancy == null) {
            allowance.forget();
            schedule.askAfter(counted.limitsLast(), now);
        } else {
            allowance.counted(occupancy, counted.open(), observed(), siblings, now);
            schedule.counted(count.replicas().orElse(1), now);
        }
        fleet = FleetView.of(census, server, allowance.slots());
    }

    /** The driver's message can quote SQL or a URL, so only the kind of failure is shown. */
    private void failed(Failed failed, long now) {
        String kind = failed.cause().getClass().getSimpleName()
                + (failed.cause() instanceof SQLException e && e.getSQLState() != null
                        ? ", SQLSTATE " + e.getSQLState()
                        : "");
        failure = Optional.of(new Finding(
                "PROBE_FAILED",
                "The database could not be read (" + kind + "). The size rests on what was declared or read earlier.",
                "It is tried again while the pool is in use, at least every 5 minutes. If this stays, declare"
                        + " poolsizing.database.cores and poolsizing.database.max-connections."));
        server = failed.server() == null ? server : failed.server();
        limitsDoubted = true; // the next answer may come from another server
        failuresInARow += failed.asked() ? 1 : 0;
        if (failuresInARow >= STALE_AFTER) {
            siblings.forgetUpTo(failedAt, now);
        }
        failedAt = now;
        schedule.failed(failed.asked() ? failuresInARow : 1, siblings.turns(allowance, now), now);
    }

    Standing standing(PoolUse use, long now) {
        Observed observed = allowance.applyTo(observed(), siblings, failure.isPresent());
        int ceiling = allowance.ceiling();
        if (resultsAwaited > 0 && settings.declared().baseline() < ceiling) {
            ceiling = settings.declared().baseline();
            observed = observed.withRoom(Input.of(ceiling, "the baseline, until the server has been asked again"));
        }
        if (refusals.refusing() && use.open() + 1 < ceiling) {
            observed = observed.withRoom(
                    Input.of(use.open() + 1, "one more than are open, as the server refused a connection"));
        }
        starved |= use.callersWait()
                && ceiling < settings.declared().baseline()
                && (server.roleLimit().known() || server.databaseLimit().known());
        int replicas = Math.max(
                count.replicas().orElse(1), settings.declared().replicas().orElse(1));
        boolean unnamed = count.replicas().orElse(1) > 1 && settings.service().equals(PoolSettings.UNNAMED);
        return new Standing(
                observed,
                answered,
                closes || siblings.makesWay(allowance),
                closes,
                count.othersIdleFor() == 3,
                refusals.serverFull(settings.declared(), server, slots(), use.callersWait()),
                Optional.ofNullable(refusals.kind()),
                countable ? Optional.empty() : Optional.of(count.replicas().source()),
                refusals.kind() == null && allowance.slots().map(Slots::spare).orElse(0) >= replicas,
                schedule.pause(siblings.turns(allowance, now)),
                failure.or(() -> unnamed ? Optional.of(UNNAMED) : Optional.empty()),
                fleet);
    }

    /** Empty once the server could not be read, when the slots say nothing about why a login failed. */
    private Optional<Slots> slots() {
        return failure.isEmpty() ? allowance.slots() : Optional.empty();
    }

    private Observed observed() {
        return new Observed(server, count.replicas(), allowance.use().nesting(), siblings.size());
    }
}
