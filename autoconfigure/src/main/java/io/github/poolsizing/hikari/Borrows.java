package io.github.poolsizing.hikari;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool;
import io.github.poolsizing.gate.Gate;
import io.github.poolsizing.gate.Lease;
import io.github.poolsizing.gate.NotAdmittedException;
import io.github.poolsizing.gate.NotAdmittedException.Reason;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * The way that each of the application's borrows takes.
 *
 * <ol>
 *   <li>It gets a lease from the gate, and then a connection from HikariCP. A gate that only counts comes second.
 *   <li>Both waits together end at {@code connection-timeout}.
 *   <li>An interrupted thread is served wherever a plain pool would have had a connection idle for it.
 *   <li>A subclass that lends a connection which is not its own is a router, and is left alone from then on.
 * </ol>
 */
public final class Borrows {

    final BorrowFailures failures;

    private final GatedPool pool;
    private final HikariDataSource source;
    private final Gate gate;
    private final Capacity capacity;
    private final List<WaitListener> waitListeners = new CopyOnWriteArrayList<>();

    /** Callers who went to HikariCP while the gate only counted, and have no connection and so no lease yet. */
    private final LongAdder unleased = new LongAdder();

    private volatile boolean borrowed;

    Borrows(GatedPool pool) {
        this.pool = pool;
        this.source = pool.source;
        this.gate = pool.gate();
        this.capacity = pool.capacity();
        this.failures = new BorrowFailures(pool);
    }

    /** Adds a listener. */
    public void tellWaitsTo(WaitListener listener) {
        waitListeners.add(listener);
    }

    /** Sets what is added to the message of a timeout. */
    public void explainTimeoutsWith(String text) {
        failures.explanation = " " + text;
    }

    /** The callers who hold or await one of HikariCP's connections with the gate's knowledge. */
    int known() {
        return unleased.intValue() + gate.admitted();
    }

    /** Runs the starter's own work on one of HikariCP's connections, with no lease, and so that it is no {@link Bypass}. */
    public void besideGate(Runnable work) {
        unleased.increment();
        try {
            work.run();
        } finally {
            unleased.decrement();
        }
    }

    /** Returns whether a borrow has begun since the last call. */
    public boolean takeBorrowed() {
        boolean any = borrowed;
        if (any) {
            borrowed = false;
        }
        return any;
    }

    Connection borrow() throws SQLException {
        if (!borrowed) {
            borrowed = true;
        }
        if (!capacity.gated() || source.isClosed()) {
            gate.announceNesting();
            return gate.full() ? Wait.during(waitListeners, this::countAfterWait) : count(0);
        }
        if (Thread.currentThread().isInterrupted()
                && gate.admittedOfApplication() < capacity.lent()
                && pool.connectFailure() == null
                && Thread.interrupted()) {
            try {
                return borrowAtGate();
            } finally {
                Thread.currentThread().interrupt();
            }
        }
        return borrowAtGate();
    }

    private Connection borrowAtGate() throws SQLException {
        Lease lease = gate.tryAcquire();
        if (lease != null) {
            return lend(lease, null);
        }
        gate.announceNesting();
        return Wait.during(waitListeners, this::queue);
    }

    private Connection queue(Wait wait) throws SQLException {
        long timeout = pool.connectionTimeout().toNanos();
        long remaining = timeout;
        while (true) {
            try {
                return lend(gate.acquire(remaining, wait::begin), wait);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw failures.interrupted(e);
            } catch (NotAdmittedException e) {
                pool.state.watch();
                remaining = timeout - pool.state.unpaused(timeout);
                if (e.reason() == Reason.LIFTED) {
                    return count(e.waited());
                } else if (e.reason() == Reason.CLOSED) {
                    throw failures.closed();
                } else if (remaining == 0) {
                    throw failures.timedOutAtGate();
                }
            }
        }
    }

    private Connection lend(Lease lease, @Nullable Wait wait) throws SQLException {
        try {
            if (wait != null && lease.position() > capacity.open()) {
                wait.begin(); // for a login
            }
            Connection connection = fromHikari(lease.askedAt(), lease.waited());
            try {
                gate.lent(lease, connection);
                if (capacity.waiting() > 0 && gate.admitted() > capacity.open()) {
                    capacity.fill();
                }
                return LentConnection.wrap(connection, lease);
            } catch (RuntimeException | Error e) {
                connection.close();
                throw e;
            }
        } catch (Throwable e) {
            lease.release();
            throw e;
        }
    }

    /** The caller waits in HikariCP, as it would without the starter. */
    private Connection countAfterWait(Wait wait) throws SQLException {
        wait.begin();
        Runnable endWait = gate.waitsInPool();
        try {
            return count(0);
        } finally {
            endWait.run();
        }
    }

    private Connection count(long waitedNanos) throws SQLException {
        long start = System.nanoTime() - waitedNanos;
        unleased.increment();
        try {
            Connection connection = fromHikari(start, waitedNanos);
            try {
                return LentConnection.wrap(connection, gate.count(connection, start));
            } catch (RuntimeException | Error e) {
                connection.close();
                throw e;
            }
        } finally {
            unleased.decrement();
        }
    }

    private Connection fromHikari(long askedAt, long waitedAtGate) throws SQLException {
        long waitedNanos = waitedAtGate;
        try {
            Connection connection = ask(waitedNanos);
            while (pool.ownConnections().evictIfDead(connection)) {
                waitedNanos = System.nanoTime() - askedAt;
                connection = ask(waitedNanos);
            }
            if (pool.state.overridesBorrow && capacity.active() == 0 && !pool.leftAlone()) {
                pool.leaveAlone();
            }
            return connection;
        } catch (SQLTransientConnectionException e) {
            throw failures.timedOutInside(e, waitedNanos > 0);
        }
    }

    private Connection ask(long waitedNanos) throws SQLException {
        if (!(source.getHikariPoolMXBean() instanceof HikariPool hikari)) {
            return pool.state.startAndBorrow();
        }
        if (waitedNanos == 0 || pool.state.overridesBorrow || !source.isRunning()) {
            return source.getConnection();
        }
        long spent = TimeUnit.NANOSECONDS.toMillis(pool.state.unpaused(waitedNanos));
        return hikari.getConnection(Math.max(1, source.getConnectionTimeout() - spent));
    }
}
