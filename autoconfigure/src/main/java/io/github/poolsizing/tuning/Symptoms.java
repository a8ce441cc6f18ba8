package io.github.poolsizing.tuning;

import io.github.poolsizing.control.Sample;
import io.github.poolsizing.database.Activity;
import io.github.poolsizing.diagnosis.Evidence;
import io.github.poolsizing.diagnosis.Verdicts;
import io.github.poolsizing.hikari.GatedPool;
import java.sql.SQLException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Smooths one pool's samples over the few seconds that a verdict speaks of. */
final class Symptoms {

    private static final double STALLED_SECONDS = 0.15;
    private static final double NO_ANSWER_SECONDS = 3;
    private static final double DEADLOCK_SECONDS = 10;

    private final GatedPool pool;
    private final Survey survey;

    private double queueing;
    private double queueSeconds;
    private double stalledSeconds;
    private double connectSeconds;
    private double coldWaitSeconds;
    private double returns;
    private double heldSeconds;
    private double oldestSeconds;
    private double throughput;
    private double seen;
    private double seenWaiting;
    private @Nullable Activity activity;
    private long oldDeadlocks;
    private long deadlocks;
    private double sinceDeadlock;
    private int open;
    private int mostCallers;

    Symptoms(GatedPool pool, Survey survey) {
        this.pool = pool;
        this.survey = survey;
    }

    @SuppressWarnings("ReferenceEquality") // Two censuses may well show the same.
    void update(Sample sample) {
        double seconds = Math.min(1, sample.elapsed().toNanos() / 1e9);
        double keep = Math.exp(-seconds / 2);
        boolean queue = sample.waiting() > 0;
        queueing = queueing * keep + (queue ? 1 - keep : 0);
        queueSeconds = queueing >= Verdicts.QUEUEING ? queueSeconds + seconds : 0;
        stalledSeconds = queue && sample.returned() == 0 ? stalledSeconds + seconds : 0;
        throughput = throughput * keep + (1 - keep) * (sample.returned() - sample.failed()) / seconds;
        mostCallers = Math.max(mostCallers, sample.ages().size() + sample.waiting());
        oldestSeconds = sample.ages().stream().mapToDouble(age -> age).max().orElse(0);
        if (sample.meanHold() > 0) {
            returns = returns * keep + sample.returned();
            heldSeconds = heldSeconds * keep + sample.returned() * sample.meanHold();
        }

        if (open == 0 && sample.open() > 0) {
            coldWaitSeconds =
                    pool.capacity().connectFailure() == null && connectSeconds < NO_ANSWER_SECONDS ? connectSeconds : 0;
        }
        boolean connecting = pool.connecting() && sample.open() <= open && sample.returned() == 0;
        connectSeconds = connecting ? connectSeconds + seconds : 0;
        open = sample.open();

        Activity latest = survey.activity().orElse(null);
        seen *= Math.exp(-seconds / 5);
        seenWaiting *= Math.exp(-seconds / 5);
        if (latest != null && latest != activity) {
            seen += latest.running() + latest.waitingForLock() + latest.idleInTransaction();
            seenWaiting += latest.waitingForLock();
        }
        activity = latest;

        sinceDeadlock = pool.deadlocks() > deadlocks ? 0 : sinceDeadlock + seconds;
        deadlocks = pool.deadlocks();
        oldDeadlocks = sinceDeadlock > DEADLOCK_SECONDS ? deadlocks : oldDeadlocks;
    }

    boolean stalled() {
        return stalledSeconds >= STALLED_SECONDS;
    }

    double throughput() {
        return throughput;
    }

    int mostCallers() {
        return mostCallers;
    }

    /** How long the last caller waited who found no connection open. */
    Duration coldWait() {
        return Duration.ofMillis(Math.round(1000 * coldWaitSeconds));
    }

    /** While nothing comes back, the holds under way say more than those that ended. */
    double holdMillis() {
        double mean = returns == 0 ? 0 : heldSeconds / returns;
        return 1000 * (stalled() ? Math.max(mean, oldestSeconds) : mean);
    }

    Evidence.Use use(Sample sample, boolean warm, int peak) {
        return new Evidence.Use(
                warm,
                open,
                sample.ages().size(),
                pool.waiting(),
                peak,
                queueing,
                queueSeconds,
                holdMillis(),
                deadlocks - oldDeadlocks);
    }

    Evidence.Database database() {
        return new Evidence.Database(
                survey.serverFull().orElse(null), unreachable(), seen, seen == 0 ? 0 : seenWaiting / seen);
    }

    /** The driver's message can quote a URL, so only the kind of failure is given. */
    private @Nullable String unreachable() {
        Throwable failure = pool.connectFailure();
        if (failure == null) {
            return connectSeconds >= NO_ANSWER_SECONDS
                    ? "there has been no answer for " + Math.round(connectSeconds) + " s"
                    : null;
        }
        boolean wanted =
                open == 0 || pool.connecting() || open < pool.dataSource().getMinimumIdle();
        String state = failure instanceof SQLException sql ? sql.getSQLState() : null;
        if (!wanted) {
            return null;
        }
        if (state == null) {
            return "the last attempt failed with " + failure.getClass().getSimpleName();
        }
        return (state.startsWith("28") ? "the login was rejected" : "the last attempt failed") + " (SQLSTATE " + state
                + ")";
    }
}
