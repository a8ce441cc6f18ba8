package io.github.poolsizing.hikari;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool;
import io.github.poolsizing.gate.RetryingLock;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/** Makes HikariCP's open connections follow the gate. Its setters alone neither open nor close any. */
public final class Capacity {

    /** How long a connection opened above the size stays, in case the need returns. */
    private static final long EXTRA_STAYS = TimeUnit.SECONDS.toNanos(3);

    private static final Duration NEXT_RETURN = Duration.ofSeconds(5);

    /** HikariCP shows this only to callers who have already timed out. Null where it is out of reach. */
    private static final @Nullable Method LAST_FAILURE = Optional.ofNullable(
                    ReflectionUtils.findMethod(HikariPool.class, "getLastConnectionFailure"))
            .filter(Method::trySetAccessible)
            .orElse(null);

    private final HikariDataSource source;
    private final OwnSettings own;
    private final GateAwareBag bag;
    private final IntSupplier hardLimit;
    private final Lock lock = new RetryingLock();

    private volatile int promised;
    private @Nullable Thread closing;

    // Written under the lock. Either keeps the maximum from being raised for a borrower.
    private volatile boolean capped;
    private volatile boolean plain = true;

    // Guarded by the lock.
    private int written;
    private int extra;
    private long extraSince;
    private boolean maximumSetOutside;
    private int minimumIdleSetOutside = -1;

    Capacity(HikariDataSource source, OwnSettings own, GateAwareBag bag, IntSupplier hardLimit) {
        this.source = source;
        this.own = own;
        this.bag = bag;
        this.hardLimit = hardLimit;
        this.written = source.getMaximumPoolSize();
    }

    /**
     * Sets HikariCP's maximum and minimum, unless somebody else has set a maximum that is yet to be {@link #taken}. What
     * is {@code needed} by callers past the gate raises any maximum but one from outside or a {@code plain} pool's.
     */
    void set(int maximum, int needed, int minimumIdle, boolean plain) {
        lock.lock();
        try {
            this.plain = plain;
            if (System.nanoTime() - extraSince > EXTRA_STAYS) {
                extra = 0;
            }
            if (write(capped || plain ? maximum : Math.max(Math.max(maximum, needed), extra))) {
                source.setMinimumIdle(
                        minimumIdleSetOutside < 0 ? minimumIdle : Math.min(minimumIdleSetOutside, maximum));
            }
        } finally {
            lock.unlock();
        }
    }

    /** A maximum that somebody else has set since the last call, over JMX or in code. */
    public OptionalInt taken() {
        lock.lock();
        try {
            if (!changedOutside()) {
                return OptionalInt.empty();
            }
            maximumSetOutside = false;
            written = source.getMaximumPoolSize();
            capped = true;
            extra = 0;
            promised = 0;
            own.maximum(written);
            return OptionalInt.of(written);
        } finally {
            lock.unlock();
        }
    }

    /** Also where it equals the starter's present maximum, which {@link #taken} could not notice by itself. */
    void setMaximumFromOutside(int maximum) {
        lock.lock();
        try {
            source.setMaximumPoolSize(maximum);
            own.maximum(maximum);
            maximumSetOutside = true;
        } finally {
            lock.unlock();
        }
    }

    /** It counts as the configured minimum-idle does: it is kept, but never above the size. */
    void setMinimumIdleFromOutside(int minimumIdle) {
        lock.lock();
        try {
            source.setMinimumIdle(minimumIdle);
            own.minimumIdle(minimumIdle);
            minimumIdleSetOutside = minimumIdle;
        } finally {
            lock.unlock();
        }
    }

    /** Sets whether the maximum is one from outside, which nothing may raise. */
    public void capped(boolean fromOutside) {
        lock.lock();
        try {
            capped = fromOutside;
        } finally {
            lock.unlock();
        }
    }

    /** Sets what {@link #lends} says. With 0 that is HikariCP's own maximum. */
    public void promise(int connections) {
        promised = connections;
    }

    /** What the application is told is the maximum. HikariCP's own is often lower, and is raised on demand. */
    int lends() {
        lock.lock();
        try {
            return promised == 0 || changedOutside() ? source.getMaximumPoolSize() : promised;
        } finally {
            lock.unlock();
        }
    }

    public int maximum() {
        return source.getMaximumPoolSize();
    }

    public int open() {
        return source.getHikariPoolMXBean() instanceof HikariPool pool ? pool.getTotalConnections() : 0;
    }

    /** Connections that are out, and callers who wait inside HikariCP for one. */
    int wanted() {
        return source.getHikariPoolMXBean() instanceof HikariPool pool ? pool.getActiveConnections() + waiting() : 0;
    }

    int waiting() {
        return source.getHikariPoolMXBean() instanceof HikariPool pool ? bag.waitingInside(pool) : 0;
    }

    /** Why the latest attempt to open or test a connection failed. Null once one has been opened since. */
    public @Nullable Throwable connectFailure() {
        return LAST_FAILURE != null && source.getHikariPoolMXBean() instanceof HikariPool pool
                ? (Throwable) ReflectionUtils.invokeMethod(LAST_FAILURE, pool)
                : null;
    }

    /** Whether HikariCP has room for another connection, and a reason to open it. */
    public boolean opening() {
        return source.getHikariPoolMXBean() instanceof HikariPool pool
                && source.isRunning()
                && pool.getTotalConnections() < maximum()
                && (pool.getIdleConnections() < source.getMinimumIdle() || waiting() > 0);
    }

    /** Wakes the thread that adds connections, which otherwise sleeps until a borrow finds none or 30 s have passed. */
    public void fill() {
        if (opening() && source.getHikariPoolMXBean() instanceof HikariPool pool) {
            pool.addBagItem(maximum() - pool.getTotalConnections());
        }
    }

    /** Whether a connection above the maximum can be had: one is idle, or callers hand them on among themselves. */
    public boolean hasSurplus() {
        return source.getHikariPoolMXBean() instanceof HikariPool pool
                && tooMany()
                && (pool.getIdleConnections() > 0 || (plain && waiting() > 0));
    }

    /**
     * Closes connections above the maximum, by borrowing and evicting them, which leaves the others as they are. HikariCP
     * may test a connection before lending it, so this can block on the network. A busy pool without limits has none
     * idle, so there it takes the next that comes back.
     */
    public void closeSurplus() {
        try {
            while ((plain ? tooMany() : hasSurplus()) && source.getHikariPoolMXBean() instanceof HikariPool pool) {
                Connection had = plain ? bag.borrowOwn(pool, NEXT_RETURN) : pool.getConnection(0);
                if (tooMany()) {
                    pool.evictConnection(had);
                } else {
                    had.close(); // the maximum was raised meanwhile
                }
            }
        } catch (SQLException lentMeanwhile) {
            // The next call tries again.
        }
    }

    /** Under a maximum from outside none could be opened again, so those stay that holders from before it may need. */
    private boolean tooMany() {
        return source.isRunning() && open() > maximum() && (plain || !capped || open() > hardLimit.getAsInt());
    }

    /**
     * Does nothing while HikariCP has a minimum that it would open again. For one thread at a time, which this never
     * blocks: HikariCP has the evicting thread close those beyond the maximum that it started with.
     */
    void closeAll() {
        if (source.getHikariPoolMXBean() instanceof HikariPool pool
                && pool.getTotalConnections() > 0
                && source.getMinimumIdle() == 0
                && (closing == null || !closing.isAlive())) {
            closing = new OwnThread(pool::softEvictConnections, "poolsizing-close");
            closing.start();
        }
    }

    /** A connection above the size does not outstay a ceiling that fell. */
    void keepWithin(int ceiling) {
        lock.lock();
        try {
            extra = Math.min(extra, ceiling);
        } finally {
            lock.unlock();
        }
    }

    /** For a borrower that the gate admitted above its size. */
    void makeRoom(int connections) {
        lock.lock();
        try {
            if (capped || plain) {
                return;
            }
            // A smaller need does not renew a larger one, so that room which is no longer needed lapses.
            if (connections >= extra) {
                extra = connections;
                extraSince = System.nanoTime();
            }
            write(Math.max(written, extra));
        } finally {
            lock.unlock();
        }
    }

    private boolean changedOutside() {
        return maximumSetOutside || source.getMaximumPoolSize() != written;
    }

    private boolean write(int maximum) {
        if (changedOutside()) {
            return false;
        }
        if (maximum != written) {
            source.setMaximumPoolSize(maximum);
            written = maximum;
        }
        return true;
    }
}
