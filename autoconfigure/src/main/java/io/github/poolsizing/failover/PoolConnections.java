package io.github.poolsizing.failover;

import io.github.poolsizing.database.DriverSession;
import io.github.poolsizing.database.Probe;
import io.github.poolsizing.database.Sighting;
import io.github.poolsizing.gate.Lease;
import io.github.poolsizing.hikari.GatedPool;
import io.github.poolsizing.hikari.OwnThread;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** The {@link Connections} of a real pool. */
final class PoolConnections implements Connections {

    private static final Log LOG = LogFactory.getLog(Failover.class);

    private static final Duration BORROW = Duration.ofSeconds(1);

    /** The starts of the names of the classes through which the application calls the server. COPY bypasses ours. */
    private static final List<String> CALLS = List.of(
            GatedPool.class.getPackageName() + ".Forwarding",
            GatedPool.class.getPackageName() + ".LentConnection",
            "org.postgresql.copy.",
            "org.postgresql.core.v3.Copy");

    private final String name;
    private final GatedPool pool;
    private final Probe probe;
    private final Failures failures;
    private final IdleConnections idle;
    private final Runnable beforeRetiring;

    PoolConnections(
            String name,
            GatedPool pool,
            Probe probe,
            Failures failures,
            IdleConnections idle,
            Runnable beforeRetiring) {
        this.name = name;
        this.pool = pool;
        this.probe = probe;
        this.failures = failures;
        this.idle = idle;
        this.beforeRetiring = beforeRetiring;
    }

    @Override
    public List<Borrowed> borrowed() {
        List<Borrowed> all = new ArrayList<>();
        for (Lease lease : pool.gate().inUse()) {
            try {
                Connection connection = lease.connection();
                if (connection != null) {
                    DriverSession.of(connection).ifPresent(session -> all.add(new Listed(lease, session)));
                }
            } catch (SQLException | RuntimeException returnedMeanwhile) {
                // It is no longer borrowed.
            }
        }
        return all;
    }

    @Override
    public Optional<Sighting> askInside() throws InterruptedException {
        if (!pool.limiting() && pool.dataSource().getHikariPoolMXBean().getIdleConnections() == 0) {
            return Optional.empty();
        }
        try {
            return OwnThread.within(IdleConnections.ANSWER, "poolsizing-ask", () -> {
                try (Connection connection = pool.ownConnections().borrow(pool.limiting() ? BORROW : Duration.ZERO)) {
                    return probe.sighting(connection);
                }
            });
        } catch (SQLException e) {
            return unanswered(e);
        }
    }

    @Override
    public Answers askIdle() throws InterruptedException {
        List<Sighting> servers = new CopyOnWriteArrayList<>();
        CountDownLatch unanswered = idle.askEach(connection -> {
            probe.sighting(connection).ifPresent(servers::add);
            return true;
        });
        boolean all = unanswered.await(IdleConnections.ANSWER.toMillis(), TimeUnit.MILLISECONDS);
        return new Answers(List.copyOf(servers), !all && !pool.paused());
    }

    @Override
    public Optional<Sighting> askOutside() throws InterruptedException {
        try {
            return pool.ownConnections().separate().ask(probe::sighting);
        } catch (SQLException e) {
            return unanswered(e);
        }
    }

    /** HikariCP may have the evicting thread close some itself, which can block on a silent socket. */
    @Override
    public int retire() throws InterruptedException {
        int open = pool.capacity().open();
        beforeRetiring.run();
        try {
            OwnThread.within(BORROW, "poolsizing-close", () -> {
                pool.dataSource().getHikariPoolMXBean().softEvictConnections();
                return open;
            });
        } catch (SQLException e) {
            LOG.debug("Retired connections are slow to close");
        }
        return open;
    }

    /** The driver's message can quote a URL. */
    private static Optional<Sighting> unanswered(SQLException e) {
        LOG.debug("Could not ask the server who it is: " + e.getClass().getSimpleName() + " " + e.getSQLState());
        return Optional.empty();
    }

    private final class Listed implements Borrowed {

        private final Lease lease;
        private final DriverSession session;
        private final int uses;

        Listed(Lease lease, DriverSession session) {
            this.lease = lease;
            this.session = session;
            this.uses = lease.uses();
        }

        @Override
        public int session() {
            return session.id();
        }

        /** The lease knows only of statements. Other calls go to the server too, such as MySQL's setAutoCommit. */
        @Override
        public boolean hangs() {
            return !lease.returned()
                    && lease.uses() == uses
                    && ((lease.inStatement() && !lease.unseen())
                            || Arrays.stream(lease.thread().getStackTrace())
                                    .map(StackTraceElement::getClassName)
                                    .anyMatch(type -> CALLS.stream().anyMatch(type::startsWith)));
        }

        /** On a thread of its own, since closing a socket with TLS can wait for a write that hangs. */
        @Override
        public boolean abort(String why) {
            AutoCloseable socket = session.socket().orElse(null);
            if (socket == null || lease.returned()) {
                return false;
            }
            LOG.warn("Pool '" + name + "' aborts the connection of session " + session.id() + ", because " + why + ".");
            failures.aboutToAbort(lease, why);
            new OwnThread(() -> close(socket), "poolsizing-abort").start();
            return true;
        }

        private static void close(AutoCloseable socket) {
            try {
                socket.close();
            } catch (Exception e) {
                LOG.debug("Could not abort a connection: " + e.getClass().getSimpleName());
            }
        }
    }
}
