package io.github.poolsizing.fleet;

import io.github.poolsizing.database.Probe;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * When the starter may borrow from a pool in advise mode, where no gate protects the application's callers from it.
 *
 * <ol>
 *   <li>It takes an idle connection if that leaves another for the next caller.
 *   <li>It takes the next turn in a pool that has several connections and would open no more on its account. The turn
 *       must be short beside {@code connection-timeout}. Over time, turns take at most a twentieth of one connection.
 *   <li>A pool that has no connection to spare, or is meant to drain, is read once, while the application is quiet.
 * </ol>
 */
final class AdviseBorrows {

    private static final Duration QUIET = Duration.ofMillis(500);

    /** Time for turns is saved up for this long, so that one slow turn does not keep the verdict from its evidence. */
    private static final Duration SAVED_UP = Duration.ofSeconds(20);

    enum Permit {
        NONE,
        IDLE_CONNECTION,
        TURN_IN_QUEUE
    }

    /** HikariCP's figures at one instant. */
    record Pool(int open, int idle, int waiting, int maximum, int minimumIdle, Duration connectionTimeout) {}

    private volatile long lastUsed;
    private @Nullable Duration lastHold;
    private long nextTurn;

    AdviseBorrows(long now) {
        this.lastUsed = now;
        this.nextTurn = now - SAVED_UP.toNanos();
    }

    void applicationBorrowed(long now) {
        lastUsed = now;
    }

    /** A census, or a reading that failed, has held a connection for this long. Holds that were no turn pile up no debt. */
    void held(Duration hold, long now) {
        lastHold = hold;
        long saved = Math.max(0, Math.min(now - nextTurn, SAVED_UP.toNanos()));
        nextTurn += Math.max(0, now - saved + 20 * hold.toNanos() - nextTurn);
    }

    Permit permit(Pool pool, long now) {
        boolean opensOnDemand = pool.open() < pool.maximum() && pool.minimumIdle() < pool.maximum();
        boolean draining = opensOnDemand && pool.minimumIdle() == 0;
        if (pool.idle() > 1 && pool.waiting() == 0 && !draining) {
            return Permit.IDLE_CONNECTION;
        }
        Duration hold = lastHold == null ? Probe.TIMEOUT : lastHold;
        boolean brief = hold.multipliedBy(5).compareTo(pool.connectionTimeout()) <= 0;
        boolean rare = now - nextTurn >= 0;
        if (pool.open() > 1 && !opensOnDemand && brief && rare) {
            return Permit.TURN_IN_QUEUE;
        }
        boolean quiet = pool.idle() > 0 && now - lastUsed >= QUIET.toNanos();
        return lastHold == null && quiet && (opensOnDemand || brief) ? Permit.IDLE_CONNECTION : Permit.NONE;
    }
}
