package io.github.poolsizing.hikari;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool;
import com.zaxxer.hikari.pool.ProxyConnection;
import io.github.poolsizing.database.NetworkTimeout;
import io.github.poolsizing.gate.Gate;
import io.github.poolsizing.gate.Lease;
import io.github.poolsizing.gate.NotAdmittedException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Connections for the starter's own queries. They never start a pool.
 *
 * <p>HikariCP lends a connection untested if it was in use a moment ago. Where that use was the starter's, a plain pool
 * would have tested it. So the application's next borrow of that connection tests it here.
 */
public final class OwnConnections {

    /** HikariCP's window, and a margin for the time that a return takes. */
    private static final long UNTESTED_NANOS = Duration.ofMillis(
                    Long.getLong("com.zaxxer.hikari.aliveBypassWindowMs", 500) + 250)
            .toNanos();

    private final HikariDataSource source;
    private final Gate gate;
    private final SeparateConnection separate;

    /** The driver's connections that the starter was the last to use, for as long as HikariCP would not test them. */
    private final Map<Connection, Long> returnedAt = new ConcurrentHashMap<>();

    private final AtomicInteger waiting = new AtomicInteger();

    OwnConnections(HikariDataSource source, Gate gate) {
        this.source = source;
        this.gate = gate;
        this.separate = new SeparateConnection(source);
    }

    /** Borrows from the pool, ahead of the queue at the gate. */
    public Connection borrow(Duration timeout) throws SQLException, InterruptedException {
        HikariPool pool = running();
        Lease lease;
        try {
            lease = gate.acquireOwn(timeout);
        } catch (NotAdmittedException e) {
            throw new SQLTransientConnectionException("Every connection is borrowed", e);
        }
        waiting.incrementAndGet();
        try {
            return lend(pool.getConnection(timeout.toMillis()), lease);
        } catch (Throwable e) {
            lease.release();
            throw e;
        } finally {
            waiting.decrementAndGet();
        }
    }

    public SeparateConnection separate() {
        return separate;
    }

    /** The starter's threads that wait inside HikariCP. */
    int waiting() {
        return waiting.get();
    }

    /** Tests a connection that the starter has just used, and returns whether it was dead. */
    boolean evictIfDead(Connection borrowed) throws SQLException {
        boolean dead = !returnedAt.isEmpty()
                && borrowed instanceof ProxyConnection
                && returnedAt.remove(borrowed.unwrap(Connection.class)) != null
                && !isValid(borrowed);
        if (dead) {
            source.evictConnection(borrowed);
        }
        return dead;
    }

    void forgetOld() {
        if (!returnedAt.isEmpty()) {
            returnedAt.values().removeIf(time -> System.nanoTime() - time > UNTESTED_NANOS);
        }
    }

    /** Tests it under a network timeout, as HikariCP does, since some drivers ignore the test's own on a silent socket. */
    public boolean isValid(Connection borrowed) {
        int millis = (int) source.getValidationTimeout();
        try (NetworkTimeout timeout = new NetworkTimeout(borrowed, millis)) {
            return borrowed.unwrap(Connection.class).isValid(Math.max(1, millis / 1000));
        } catch (SQLException | RuntimeException | LinkageError e) {
            return false;
        }
    }

    private Connection lend(Connection connection, Lease lease) throws SQLException {
        try {
            Connection driver = connection.unwrap(Connection.class);
            gate.lent(lease, connection);
            return new ForwardingConnection(connection, lease) {
                @Override
                public void close() throws SQLException {
                    try {
                        returnedAt.put(driver, System.nanoTime());
                    } finally {
                        super.close();
                    }
                }
            };
        } catch (Throwable e) {
            connection.close();
            throw e;
        }
    }

    private HikariPool running() throws SQLException {
        if (source.getHikariPoolMXBean() instanceof HikariPool pool && source.isRunning()) {
            return pool;
        }
        throw new SQLTransientConnectionException("The pool is not running");
    }
}
