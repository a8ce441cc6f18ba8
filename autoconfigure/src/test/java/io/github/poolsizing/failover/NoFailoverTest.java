package io.github.poolsizing.failover;

import static io.github.poolsizing.failover.FailoverTest.await;
import static io.github.poolsizing.failover.FailoverTest.failovers;
import static io.github.poolsizing.failover.Pair.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.github.poolsizing.database.Probe;
import io.github.poolsizing.diagnosis.Verdict;
import io.github.poolsizing.diagnosis.Verdict.Code;
import io.github.poolsizing.fixture.App;
import io.github.poolsizing.fixture.Database;
import io.github.poolsizing.fixture.PgBouncer;
import io.github.poolsizing.fixture.Postgres;
import io.github.poolsizing.hikari.GatedPool;
import java.io.OutputStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;
import org.springframework.boot.convert.DurationStyle;

/**
 * What looks like a failover and is none. Each pool has a fixed size, so it must end with the very connections that it
 * began with, and its callers must fare as those of a plain pool. {@code -Dreport=2m} runs the report at full length.
 */
@Execution(ExecutionMode.CONCURRENT)
@ExtendWith(SideBySide.class)
class NoFailoverTest {

    private static final int SIZE = 6;
    private static final String STATIC = "poolsizing.mode=static";

    /** Without it a census may open a further connection, and any one is then closed as surplus. */
    private static final String NO_MORE = "poolsizing.max-size=" + SIZE;

    private static final int LONG_SECONDS = 7;

    private static PostgresPair shared;

    @BeforeAll
    static void start() throws Exception {
        shared = new PostgresPair();
    }

    @AfterAll
    static void stop() {
        shared.close();
    }

    @Test
    void aPoolOnAReadReplica() throws Exception {
        try (Address address = new Address(shared.standbyPort());
                App app = shared.app(address, STATIC, NO_MORE)) {
            List<Connection> before = connections(app);
            address.leadTo(shared.primaryPort());
            failWrites(app, WRITE);

            assertUntouched(app, before);
        }
    }

    @Test
    void aWriteInTheApplicationsOwnReadOnlyTransaction() throws Exception {
        try (Address address = new Address(shared.primaryPort());
                App app = shared.app(address, STATIC, NO_MORE)) {
            List<Connection> before = connections(app);
            failWrites(app, "start transaction read only", WRITE);

            assertUntouched(app, before);
        }
    }

    /** The pool is busy and wholly on one server, which is the case that looks most like a failover. */
    @ParameterizedTest
    @ValueSource(strings = {"postgresql", "mariadb"})
    void anAddressThatBalancesOverTwoWritersWhileEveryConnectionIsBusy(String driver) throws Exception {
        try (Pair pair = Pair.start(driver);
                Address address = new Address(pair.primaryPort());
                App app = pair.app(address, STATIC, NO_MORE);
                Address balancer = new Address(pair.standbyPort(), pair.primaryPort());
                HikariDataSource plain = Writers.plainPool(pair.url(balancer.port()))) {
            List<Connection> before = connections(app);
            failWrites(app, "start transaction read only", WRITE);
            pair.promote();
            address.leadTo(pair.standbyPort(), pair.primaryPort());
            for (int i = 0; i < 30; i++) {
                app.execute("select 1");
            }

            assertAllSucceed(app.pool(), plain, SIZE, pair.sleep(LONG_SECONDS));
            assertUntouched(app, before);
        }
    }

    @Test
    void anAddressThatBalancesOverAPrimaryAndItsStandby() throws Exception {
        try (Address address = new Address(shared.standbyPort(), shared.primaryPort());
                App app = shared.app(address, STATIC, NO_MORE)) {
            List<Connection> before = connections(app);
            try (Writers writers = new Writers(2 * SIZE, app.pool(), shared.sleep(0.2), WRITE)) {
                await().until(() -> writers.written() > 0 && !writers.failures().isEmpty());
                FailoverTest.awaitCensuses(app, 3);
            }

            assertUntouched(app, before);
        }
    }

    @Test
    void aLongReport() throws Exception {
        Duration length = DurationStyle.detectAndParse(System.getProperty("report", LONG_SECONDS + "s"));
        try (Address address = new Address(shared.primaryPort());
                App app = shared.app(address, STATIC, NO_MORE);
                HikariDataSource plain = Writers.plainPool(shared.url(address.port()))) {
            List<Connection> before = connections(app);

            assertAllSucceed(app.pool(), plain, SIZE, shared.sleep(length.toSeconds()));
            assertUntouched(app, before);
        }
    }

    @Test
    void aLockedTable() throws Exception {
        String write = "insert into locked values (1)";
        try (Address address = new Address(shared.primaryPort());
                App app = shared.app(address, STATIC, NO_MORE, "spring.datasource.hikari.connection-timeout=120000");
                HikariDataSource plain = Writers.plainPool(shared.url(shared.primaryPort()));
                Connection locker = shared.connect(shared.primaryPort());
                Statement lock = locker.createStatement()) {
            lock.execute("create table locked (n int)");
            List<Connection> before = connections(app);
            locker.setAutoCommit(false);
            try (Writers ours = new Writers(2 * SIZE, app.pool(), write, shared.sleep(0.2));
                    Writers theirs = new Writers(SIZE, plain, write, shared.sleep(0.2))) {
                await().until(() -> ours.written() > 3 * SIZE);
                lock.execute("lock table locked");
                lock.execute(shared.sleep(LONG_SECONDS));
                locker.commit();
                long unlocked = System.nanoTime();
                await().until(() -> ours.workingSince(unlocked) == 2 * SIZE && theirs.workingSince(unlocked) == SIZE);

                assertThat(ours.failures()).isEqualTo(theirs.failures()).isEmpty();
            }
            assertUntouched(app, before);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aPoolerThatHidesTheSessions(PgBouncer.Mode mode) throws Exception {
        try (Database database = Postgres.shared().newDatabase();
                PgBouncer pooler = new PgBouncer(database, mode, 20);
                App app = App.start(
                        database,
                        STATIC,
                        NO_MORE,
                        "poolsizing.database.cores=3",
                        "spring.datasource.url=" + pooler.url() + "?prepareThreshold=0");
                HikariDataSource plain = Writers.plainPool(pooler.url() + "?prepareThreshold=0")) {
            plain.setUsername(database.user());
            plain.setPassword(database.password());
            app.execute(Pair.TABLE);
            List<Connection> before = borrowAll(app);
            failWrites(app, "set transaction read only", WRITE);

            assertAllSucceed(app.pool(), plain, SIZE, shared.sleep(LONG_SECONDS));
            assertUntouched(app, before);
        }
    }

    @Test
    void aReadOnlyServerBehindAPoolerIsNamedWithoutAPromiseToFollow() throws Exception {
        try (Pair pair = new PostgresPair();
                App app = App.start(App.builder()
                        .properties(
                                "spring.datasource.url=" + pair.url(pair.primaryPort()),
                                "spring.datasource.username=" + Pair.USER,
                                "spring.datasource.password=" + Pair.PASSWORD,
                                "poolsizing.database.pooler=true"));
                Writers writers = new Writers(1, app.pool(), WRITE, pair.sleep(0.1))) {
            await().until(() -> writers.written() > 0);
            pair.demote();

            Verdict verdict = await().until(() -> app.status().verdict(), each -> each.code() == Code.READ_ONLY);

            assertThat(verdict.action()).contains("pooler").doesNotContain("by itself");
        }
    }

    @Test
    void aHolderOfTheDriversConnectionHangsOnlyInACopy() throws Exception {
        try (HikariDataSource source = Writers.plainPool(shared.url(shared.primaryPort()))) {
            GatedPool pool = new GatedPool(source);
            Connections connections = new PoolConnections(
                    "pool", pool, new Probe("orders"), new Failures(), new IdleConnections(pool, 0), () -> {});
            try (Connection connection = pool.dataSource().getConnection()) {
                CopyManager copy = connection.unwrap(PGConnection.class).getCopyAPI();

                assertThat(connections.borrowed()).singleElement().matches(each -> !each.hangs());

                AtomicBoolean hung = new AtomicBoolean();
                copy.copyOut("copy (select 1) to stdout", new OutputStream() {
                    @Override
                    public void write(int next) {
                        hung.set(connections.borrowed().get(0).hangs());
                    }
                });
                assertThat(hung).isTrue();
            }
        }
    }

    @Test
    void aPauseOfTheNetworkThatHeals() throws Exception {
        try (Address address = new Address(shared.primaryPort());
                App app = shared.app(address, STATIC, NO_MORE);
                HikariDataSource plain = Writers.plainPool(shared.url(address.port()))) {
            List<Connection> before = connections(app);
            try (Writers ours = new Writers(4, app.pool(), WRITE, shared.sleep(0.2));
                    Writers theirs = new Writers(4, plain, WRITE, shared.sleep(0.2))) {
                await().until(() -> ours.written() > 2 * SIZE && theirs.written() > 0);
                address.pause(true);
                Thread.sleep(8000);
                address.pause(false);
                long healed = System.nanoTime();
                await().until(() -> ours.workingSince(healed) == 4 && theirs.workingSince(healed) == 4);
                FailoverTest.awaitCensuses(app, 1);

                assertThat(ours.failures()).isEqualTo(theirs.failures()).isEmpty();
            }
            assertThat(failovers(app)).isEmpty();
            assertThat(closed(before))
                    .as("the connections of the starter's queries that timed out")
                    .isLessThanOrEqualTo(2);
        }
    }

    /** The driver's connections of the full pool, once a census has shown them. */
    static List<Connection> connections(App app) throws SQLException {
        List<Connection> drivers = borrowAll(app);
        FailoverTest.awaitCensuses(app, 1);
        return drivers;
    }

    private static void assertUntouched(App app, List<Connection> before) throws SQLException {
        app.awaitTick();
        assertThat(failovers(app)).isEmpty();
        assertThat(app.status().verdict().code()).isNotEqualTo(Code.READ_ONLY);
        assertThat(closed(before)).isZero();
    }

    private static List<Connection> borrowAll(App app) throws SQLException {
        await().until(() -> app.size() == SIZE && app.usage().open() == SIZE);
        List<Connection> borrowed = new ArrayList<>();
        List<Connection> drivers = new ArrayList<>();
        for (int i = 0; i < SIZE; i++) {
            borrowed.add(app.pool().getConnection());
            drivers.add(borrowed.get(i).unwrap(Connection.class));
        }
        for (Connection each : borrowed) {
            each.close();
        }
        return drivers;
    }

    private static void failWrites(App app, String... statements) {
        try (Writers writers = new Writers(1, app.pool(), statements)) {
            await().during(Duration.ofSeconds(2)).until(() -> {
                assertThat(app.status().verdict().code()).isNotEqualTo(Code.READ_ONLY);
                return !writers.failures().isEmpty();
            });
            assertThat(writers.failures()).allMatch(failure -> "25006".equals(failure.getSQLState()));
        }
    }

    /** Runs the statement once on each of these threads, on both pools at the same time. */
    private static void assertAllSucceed(DataSource pool, DataSource plain, int threads, String sql) {
        try (Writers ours = Writers.once(threads, pool, sql);
                Writers theirs = Writers.once(threads, plain, sql)) {
            await().atMost(Duration.ofMinutes(4)).until(() -> ours.finished() && theirs.finished());
            assertThat(ours.failures()).isEqualTo(theirs.failures()).isEmpty();
            assertThat(ours.written()).isEqualTo(threads);
        }
    }

    static int closed(List<Connection> connections) throws SQLException {
        int closed = 0;
        for (Connection each : connections) {
            closed += each.isClosed() ? 1 : 0;
        }
        return closed;
    }
}
