package io.github.poolsizing.hikari;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool;
import io.github.poolsizing.gate.Gate;
import io.github.poolsizing.gate.Lease;
import io.github.poolsizing.gate.Limits;
import io.github.poolsizing.gate.Refusal;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/** A HikariCP pool with a gate before it: the way that every borrow takes. */
public final class GatedPool {

    private final HikariDataSource source;
    private final Gate gate = new Gate();
    private final Capacity capacity;
    private final Facade facade;
    private final Borrow fromSource = this::fromSource;
    private final LongAdder timeouts = new LongAdder();

    /** A subclass's own {@code getConnection()} may set up the session, and must never be skipped. */
    private final boolean customBorrow;

    private final LongAdder deadlocks = new LongAdder();
    private final LongAdder starting = new LongAdder();
    private volatile @Nullable Throwable startFailure;
    private volatile String explanation = "";
    private volatile boolean limiting;
    private volatile boolean borrowingOwn;
    private volatile boolean everSuspended;
    private volatile long lastSuspended;

    public GatedPool(HikariDataSource source) {
        this.source = source;
        this.capacity = new Capacity(source);
        this.customBorrow = ClassUtils.getMethod(source.getClass(), "getConnection", new Class<?>[0])
                        .getDeclaringClass()
                != HikariDataSource.class;
        this.facade = new Facade(source, gate, this::borrow);
    }

    /** Whether this is what {@link #dataSource()} returned for some pool. */
    public static boolean isGated(Object dataSource) {
        return dataSource instanceof Facade.Gated;
    }

    /** What the application uses in place of the pool. It has the pool's own class. */
    public HikariDataSource dataSource() {
        return facade.proxy;
    }

    public Gate gate() {
        return gate;
    }

    public Capacity capacity() {
        return capacity;
    }

    /**
     * Sets HikariCP's sizes. Whoever has passed the gate and still has no connection keeps the room for one, within the
     * ceiling: the holders may be waiting for that borrower, whom the gate can no longer help.
     */
    public void resize(int maximum, int minimumIdle, int ceiling) {
        int owed = limiting && gate.anyUnserved() ? Math.min(gate.admitted(), ceiling) : 0;
        capacity.set(Math.max(maximum, owed), minimumIdle);
    }

    /** With {@link Limits#NONE} callers go straight to HikariCP, and the gate only counts them. */
    public void limit(Limits limits) {
        gate.limit(limits);
        capacity.keepWithin(limits.ceiling());
        limiting = limits.limiting();
    }

    public boolean limiting() {
        return limiting;
    }

    public boolean started() {
        return source.getHikariPoolMXBean() != null;
    }

    public boolean closed() {
        return source.isClosed();
    }

    /** Notices a suspension, or the closing of a pool whose waiters must be woken. Called many times a second. */
    public void watch() {
        if (source.getHikariPoolMXBean() instanceof HikariPool pool && pool.poolState == HikariPool.POOL_SUSPENDED) {
            lastSuspended = System.nanoTime();
            everSuspended = true;
        } else if (source.isClosed()) {
            gate.close();
        }
    }

    public Duration connectionTimeout() {
        return Duration.ofMillis(source.getConnectionTimeout());
    }

    /** Callers at the gate and inside HikariCP. */
    public int waiting() {
        return gate.waiting() + waitingInside();
    }

    /** The application's callers only. */
    public int waitingInside() {
        return Math.max(0, capacity.waiting() - (borrowingOwn ? 1 : 0));
    }

    public long timeouts() {
        return timeouts.sum();
    }

    /** Borrows that gave way to a deadlock. */
    public long deadlocks() {
        return deadlocks.sum();
    }

    /** Whether a caller waits for a connection that has yet to be opened or tested. */
    public boolean connecting() {
        return starting.sum() > 0 || (capacity.waiting() > 0 && gate.inUse().size() < capacity.maximum());
    }

    /** Why the pool could not start, or could not open its latest connection. */
    public @Nullable Throwable connectFailure() {
        return started() ? capacity.connectFailure() : startFailure;
    }

    /** Sets what is added to the message of a timeout. */
    public void explainTimeoutsWith(String text) {
        explanation = " " + text;
    }

    /** Whether the pool has a metrics tracker that was installed out of the starter's reach. */
    public boolean metersMissGate() {
        return facade.metersMissGate();
    }

    /** Adds driver properties, given the URL and the present ones. Only for a pool that connects by URL and has not started. */
    public void addDriverProperties(BiFunction<@Nullable String, Properties, Map<String, String>> additions) {
        if (!started() && source.getDataSourceClassName() == null && source.getDataSource() == null) {
            additions
                    .apply(source.getJdbcUrl(), source.getDataSourceProperties())
                    .forEach(source::addDataSourceProperty);
        }
    }

    /** A connection for the starter's own query, ahead of the application's queue. Never starts the pool. */
    public Connection borrowOwn(Duration timeout) throws SQLException, InterruptedException {
        if (!(source.getHikariPoolMXBean() instanceof HikariPool pool) || !source.isRunning()) {
            throw new SQLTransientConnectionException("The pool is not running");
        }
        if (pool.getIdleConnections() > 0 && gate.waiting() > 0 && gate.admitted() < pool.getTotalConnections()) {
            // One that the gate is not lending. The server then shows the application's connections undisturbed.
            return pool.getConnection(timeout.toMillis());
        }
        Lease lease;
        try {
            lease = gate.acquireOwn(timeout);
        } catch (Refusal e) {
            throw new SQLTransientConnectionException("Every connection is borrowed", e);
        }
        borrowingOwn = true;
        try {
            return lend(lease, () -> pool.getConnection(timeout.toMillis()));
        } finally {
            borrowingOwn = false;
        }
    }

    private Connection borrow() throws SQLException {
        if (!limiting || source.isClosed()) {
            return count(fromSource, 0);
        }
        long timeout = TimeUnit.MILLISECONDS.toNanos(source.getConnectionTimeout());
        Lease lease;
        try {
            lease = admit(timeout);
        } catch (Refusal e) {
            if (e.kind() == Refusal.Kind.LIFTED) {
                return count(within(timeout - e.waited()), e.waited());
            }
            throw refused(e.kind(), timeout);
        }
        try {
            return lend(lease, lease.waited() > 0 ? within(timeout - lease.waited()) : fromSource);
        } catch (SQLTransientConnectionException e) {
            timeouts.increment();
            throw lease.waited() > 0 ? unavailable(timedOut(timeout), e.getCause()) : explained(e);
        }
    }

    /** What was spent at the gate comes off HikariCP's time, so that together they keep connection-timeout. */
    private Borrow within(long nanos) {
        return !customBorrow && source.isRunning() && source.getHikariPoolMXBean() instanceof HikariPool pool
                ? () -> pool.getConnection(Math.max(1, TimeUnit.NANOSECONDS.toMillis(nanos)))
                : fromSource;
    }

    private Connection count(Borrow borrow, long waited) throws SQLException {
        long start = System.nanoTime() - waited;
        try {
            Connection connection = borrow.get();
            return LentConnection.wrap(connection, gate, gate.count(connection, System.nanoTime() - start), false);
        } catch (SQLTransientConnectionException e) {
            timeouts.increment();
            throw explained(e);
        }
    }

    private Connection fromSource() throws SQLException {
        if (started()) {
            return source.getConnection();
        }
        starting.increment();
        try {
            return source.getConnection();
        } catch (SQLException | RuntimeException e) {
            startFailure = e;
            throw e;
        } finally {
            starting.decrement();
        }
    }

    private Lease admit(long timeout) throws SQLException, Refusal {
        while (true) {
            try {
                return gate.acquire(timeout);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new SQLException(source.getPoolName() + " - Interrupted during connection acquisition", e);
            } catch (Refusal e) {
                // HikariCP promises that nobody times out while the pool is suspended, and starts the clock afterwards.
                if (e.kind() != Refusal.Kind.TIMED_OUT || !suspendedWithin(timeout)) {
                    throw e;
                }
            }
        }
    }

    private Connection lend(Lease lease, Borrow borrow) throws SQLException {
        Connection lent = null;
        try {
            if (lease.beyondLimit()) {
                capacity.makeRoom(gate.admitted());
            }
            Connection connection = borrow.get();
            gate.lent(lease, connection);
            lent = LentConnection.wrap(connection, gate, lease, true);
            return lent;
        } finally {
            if (lent == null) {
                gate.release(lease);
            }
        }
    }

    private boolean suspendedWithin(long nanos) {
        watch();
        return everSuspended && System.nanoTime() - lastSuspended < nanos;
    }

    private SQLException refused(Refusal.Kind kind, long timeout) {
        if (kind == Refusal.Kind.CLOSED) {
            return new SQLException("HikariDataSource " + source + " has been closed.");
        }
        timeouts.increment();
        deadlocks.add(kind == Refusal.Kind.DEADLOCKED ? 1 : 0);
        facade.timedOutAtGate(kind == Refusal.Kind.TIMED_OUT ? timeout : 0);
        return kind == Refusal.Kind.TIMED_OUT
                ? unavailable(timedOut(timeout), capacity.connectFailure())
                : unavailable(
                        "every thread that holds a connection is waiting for another and the pool can grow no"
                                + " further, so this request gives way. Declare poolsizing.connections-per-thread, or"
                                + " raise the ceiling",
                        null);
    }

    private static String timedOut(long timeout) {
        return "request timed out after " + TimeUnit.NANOSECONDS.toMillis(timeout) + "ms";
    }

    /** Shaped like HikariCP's own exception, which applications catch and alert on. */
    private SQLException unavailable(String why, @Nullable Throwable cause) {
        int open = capacity.open();
        int active = gate.active();
        String message = source.getPoolName() + " - Connection is not available, " + why + " (total=" + open
                + ", active=" + active + ", idle=" + Math.max(0, open - active) + ", waiting=" + waiting() + ")";
        return explained(message, cause);
    }

    /** A driver's own exception of this type, from starting the pool, is left as it is. */
    private SQLException explained(SQLTransientConnectionException timeout) {
        return timeout.getClass() == SQLTransientConnectionException.class && started()
                ? explained(String.valueOf(timeout.getMessage()), timeout.getCause())
                : timeout;
    }

    private SQLException explained(String hikaris, @Nullable Throwable cause) {
        String message = hikaris + explanation;
        if (!(cause instanceof SQLException failure)) {
            return new SQLTransientConnectionException(message, cause);
        }
        var exception =
                new SQLTransientConnectionException(message, failure.getSQLState(), failure.getErrorCode(), failure);
        exception.setNextException(failure);
        return exception;
    }

    /** A way to a connection. */
    interface Borrow {
        Connection get() throws SQLException;
    }
}
