package io.github.poolsizing.diagnosis;

import io.github.poolsizing.control.PoolController;
import io.github.poolsizing.control.Timetable;
import io.github.poolsizing.database.Activity;
import io.github.poolsizing.fleet.DatabaseMonitor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gathers what the server shows of a pool's sessions while connections are scarce, and asks where a census is not enough.
 *
 * <ul>
 *   <li>It asks for the first few looks without waiting for a census, and for any that the censuses fail to bring.
 *   <li>A suspended baseline cures lock waits and so hides them. Looks count only while it is lifted for a moment.
 * </ul>
 */
final class SessionSampler {

    /** The weight that the earlier looks keep at each new one. */
    private static final double KEEP = 0.7;

    /** Looks are forgotten when this many censuses have brought none. Under a suspension, after two lifts instead. */
    private static final int STALE_AFTER_CENSUSES = 15;

    private static final double SOON_SECONDS = 3;
    private static final double LONGEST_LIFT_SECONDS = 1;
    private static final int LOOKS_PER_LIFT = 4;

    /** After this long in one statement, sessions have little to do with what they did before it. */
    private static final double HANGING_SECONDS = 3;

    private final DatabaseMonitor monitor;
    private final Mean busy = new Mean();
    private final Mean locked = new Mean();
    private final Mean running = new Mean();
    private final Mean sleeping = new Mean();
    private final Mean justBefore = new Mean();

    private @Nullable Activity latest;
    private boolean wasTelling;

    /** Seconds of scarcity since the last look that counted. */
    private double age;

    private double untilLift;
    private double liftSeconds;
    private int liftLooks;
    private int workload;

    SessionSampler(DatabaseMonitor monitor) {
        this.monitor = monitor;
    }

    /** {@code scarce} is whether connections are so at this moment. */
    @SuppressWarnings("ReferenceEquality") // Two looks may well show the same.
    void update(double seconds, boolean scarce, StatementAges statements, PoolController controller) {
        boolean telling = scarce && !controller.target().gate().suspended();
        double hang = statements.medianSeconds();
        telling |= scarce && hang >= 1; // overdue statements do not count against the limit
        age += scarce ? seconds : 0;
        double interval = Math.max(2, monitor.censusInterval().toMillis() / 1000.0);
        boolean fromThisHang = age <= hang + 1;
        double staleAfter = controller.suspended() ? 2 * betweenLifts(interval) : STALE_AFTER_CENSUSES * interval;
        if (!fromThisHang && (hang >= HANGING_SECONDS || age > staleAfter)) {
            forgetLooks();
        }

        Activity shown = monitor.activity().latest().orElse(null);
        boolean counts = shown != null && shown != latest && telling && wasTelling;
        if (shown != null && counts) {
            add(shown, hang >= HANGING_SECONDS);
        }
        latest = shown;

        boolean lifting = lift(seconds, scarce, telling, counts, controller, interval);
        double patience = interval * (sessions().enough() ? 1.25 : 0.25);
        monitor.activity()
                .setWanted(telling && wasTelling && statements.inStatement() > 0 && (lifting || age > patience));
        wasTelling = telling;
    }

    Evidence.Sessions sessions() {
        double working = running.value() - sleeping.value();
        // The times of statements that have ended include their sleeps and their waits for locks.
        if (sleeping.value() + locked.value() <= justBefore.value() / 4) {
            working = Math.max(working, justBefore.value());
        }
        return new Evidence.Sessions(busy.weight(), busy.value(), locked.value(), running.value(), working);
    }

    double secondsSinceLook() {
        return age;
    }

    /** Connections are no longer scarce. */
    void clear() {
        forgetLooks();
        age = 0;
        untilLift = 0;
    }

    private void forgetLooks() {
        List.of(busy, locked, running, sleeping, justBefore).forEach(Mean::clear);
    }

    /** Statements that hang will show the same to the next look, so one is enough. */
    private void add(Activity shown, boolean hanging) {
        double weight = hanging ? 2 : 1;
        double keep = hanging ? 0 : KEEP;
        busy.add(shown.busy(), weight, keep);
        locked.add(shown.waitingForLock(), weight, keep);
        running.add(shown.running(), weight, keep);
        sleeping.add(shown.sleeping(), weight, keep);
        justBefore.add(shown.justBefore(), weight, keep);
        age = 0;
    }

    /** Says whether the suspension is to be lifted now. */
    private boolean lift(
            double seconds,
            boolean scarce,
            boolean telling,
            boolean looked,
            PoolController controller,
            double interval) {
        untilLift -= seconds;
        if (workload != controller.trials().workload()) {
            workload = controller.trials().workload();
            untilLift = Math.min(untilLift, SOON_SECONDS);
        }
        boolean wanted = controller.suspended()
                && scarce
                && untilLift <= 0
                && monitor.sessionsHidden().isEmpty();
        if (wanted && telling) {
            liftSeconds += seconds;
            liftLooks += looked ? 1 : 0;
            if (liftLooks >= LOOKS_PER_LIFT || liftSeconds >= LONGEST_LIFT_SECONDS) {
                boolean again = liftLooks > 0 && !sessions().enough();
                untilLift = again ? SOON_SECONDS : betweenLifts(interval);
                liftSeconds = 0;
                liftLooks = 0;
                wanted = false;
            }
        }
        controller.liftSuspension(wanted);
        return wanted;
    }

    /** A lift can halve throughput while it lasts. A large fleet asks as much less often as it counts. */
    private static double betweenLifts(double censusInterval) {
        return Math.max(Timetable.BETWEEN_LIFTS.toMillis() / 1000.0, 5 * censusInterval);
    }
}
