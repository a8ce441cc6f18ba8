package io.github.poolsizing.failover;

import static io.github.poolsizing.failover.Pair.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.github.poolsizing.actuate.IncidentReport;
import io.github.poolsizing.diagnosis.Verdict.Code;
import io.github.poolsizing.fixture.App;
import io.github.poolsizing.fleet.FleetView;
import java.io.Closeable;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Failovers of real servers behind a relay. {@link FailoverBenchmark} has their times. */
@Execution(ExecutionMode.CONCURRENT)
@ExtendWith(SideBySide.class)
class FailoverTest {

    private static final int THREADS = 8;
    private static final String STATIC = "poolsizing.mode=static";

    /** Its standby has been promoted, and both take writes. A test moves its own address from one to the other. */
    private static PostgresPair promoted;

    @BeforeAll
    static void start() throws Exception {
        promoted = new PostgresPair();
        promoted.promote();
        promoted.desynchronize();
    }

    @AfterAll
    static void stop() {
        promoted.close();
    }

    /** The count of refusals covers the new server's whole life. */
    @ParameterizedTest
    @ValueSource(strings = {"postgresql", "mariadb"})
    void aGrownPoolLeavesAReadOnlyPrimaryAndIsRefusedNoLoginByASmallerOne(String driver) throws Exception {
        try (Pair pair = Pair.start(driver);
                Address address = new Address(pair.primaryPort());
                App app = pair.app(address, "poolsizing.database.cores=15");
                HikariDataSource plain = Writers.plainPool(pair.url(address.port()));
                Writers ours = new Writers(24, app.pool(), WRITE, pair.sleep(0.5));
                Writers theirs = new Writers(2, plain, WRITE, pair.sleep(0.5))) {
            await().until(() -> app.usage().open() >= 20 && theirs.written() > 0 && isFull(plain));

            pair.demote();
            await().until(() -> app.status().verdict().code() == Code.READ_ONLY);
            assertThat(app.status().verdict().message()).contains(":" + pair.primaryPort());
            assertThat(failovers(app)).isEmpty();

            pair.promoteSmaller(16);
            address.leadTo(pair.standbyPort());
            long moved = System.nanoTime();

            await().until(() ->
                    ours.workingSince(moved) == 24 && app.report().size().ceiling() < 16);
            await().until(() -> app.status().verdict().code() != Code.READ_ONLY);
            assertFollowed(app, pair);
            assertThat(failovers(app).get(0).aborted()).isZero();
            assertThat(pair.refusals()).isZero();
            assertThat(theirs.workingSince(moved)).isZero();
        }
    }

    @Test
    void staticFollowsAndAdviseOnlyReportsAndTheSettingTurnsItOff() throws Exception {
        try (Pair pair = new PostgresPair();
                Address address = new Address(pair.primaryPort());
                App fixed = pair.app(address, STATIC);
                App advised = pair.app(address, "poolsizing.mode=advise");
                App off = pair.app(address, STATIC, "poolsizing.failover.enabled=false");
                Writers following = new Writers(1, fixed.pool(), WRITE, pair.sleep(0.1));
                Writers reporting = new Writers(1, advised.pool(), WRITE, pair.sleep(0.1));
                Writers staying = new Writers(1, off.pool(), WRITE, pair.sleep(0.1))) {
            await().until(() -> advised.usage().open() == 10 && off.usage().open() == off.size());
            awaitCensuses(advised, 1);
            pair.demote();
            await().until(() -> advised.status().verdict().code() == Code.READ_ONLY);
            pair.promote();
            address.leadTo(pair.standbyPort());
            long moved = System.nanoTime();

            await().until(() -> following.workingSince(moved) == 1);
            awaitCensuses(off, 2);
            assertFollowed(fixed, pair);
            assertThat(advised.status().verdict().code()).isEqualTo(Code.READ_ONLY);
            assertThat(advised.status().verdict().action()).endsWith("adaptive the pool follows by itself.");
            assertThat(off.status().verdict().code()).isNotEqualTo(Code.READ_ONLY);
            assertThat(reporting.workingSince(moved) + staying.workingSince(moved))
                    .isZero();
        }
    }

    @ParameterizedTest
    @CsvSource({"postgresql, static", "mariadb, adaptive", "mysql, static"})
    void bringsBackTheThreadsThatHangOnASilentPrimary(String driver, String mode) throws Exception {
        try (Pair pair = Pair.start(driver);
                Address address = new Address(pair.primaryPort());
                App app = pair.app(address, "poolsizing.mode=" + mode);
                HikariDataSource plain = Writers.plainPool(pair.url(address.port()));
                Closeable first = address::dropOpen; // or closing the plain pool hangs in MariaDB's driver
                Writers ours = new Writers(THREADS, app.pool(), WRITE, pair.sleep(0.2));
                Writers theirs = new Writers(THREADS, plain, WRITE, pair.sleep(0.2))) {
            await().until(() -> ours.written() > 30 && theirs.written() > 30 && isFull(plain));
            awaitCensuses(app, 1);
            long written = ours.written();
            await().until(() -> ours.written() > written + 20);

            long moved = failOverSilently(pair, address);

            await().until(() -> ours.workingSince(moved) == THREADS);
            assertFollowed(app, pair);
            await().until(() -> failovers(app).get(0).aborted() > 0);
            assertThat(ours.failures())
                    .anySatisfy(failure -> assertThat(failure.getMessage()).contains("has taken its place"));
            assertThat(theirs.workingSince(moved)).isLessThan(THREADS);
        }
    }

    @Test
    void recordsAFailoverInWhichTheOldPrimaryClosedItsSockets() throws Exception {
        try (Address address = new Address(promoted.primaryPort());
                App app = promoted.app(address, STATIC);
                Writers ours = new Writers(THREADS, app.pool(), WRITE, promoted.sleep(0.2))) {
            awaitFull(app);

            address.leadTo(promoted.standbyPort());
            address.dropOpen();
            long moved = System.nanoTime();

            await().until(() -> ours.workingSince(moved) == THREADS);
            assertFollowed(app, promoted);
            assertThat(failovers(app).get(0).aborted()).isZero();
        }
    }

    @Test
    void tellsACallerWhoseCommitHungThatItsOutcomeIsUnknown() throws Exception {
        try (Address address = new Address(promoted.primaryPort());
                App app = promoted.app(address, STATIC);
                Connection connection = app.pool().getConnection()) {
            awaitFull(app);
            connection.setAutoCommit(false);
            connection.createStatement().execute(WRITE);
            address.moveSilently(promoted.standbyPort());

            await().untilAsserted(() -> assertThatThrownBy(connection::commit)
                    .hasMessageContaining("The outcome of the commit is unknown")
                    .extracting(failure -> ((SQLException) failure).getSQLState())
                    .isEqualTo("08007"));
            Writers.write(app.pool(), WRITE);
        }
    }

    /** One after another, its 30 connections would take 150 s. */
    @Test
    void testsTheIdleConnectionsOfAQuietPoolTogetherWithoutAnyQuery() throws Exception {
        try (Address address = new Address(promoted.primaryPort());
                App app = App.start(App.builder()
                        .properties(
                                "spring.datasource.url=" + promoted.url(address.port()),
                                "spring.datasource.username=" + Pair.USER,
                                "spring.datasource.hikari.connection-timeout=60000",
                                "poolsizing.database.probe=false",
                                "poolsizing.database.max-connections=100",
                                "poolsizing.replicas.count=1",
                                "poolsizing.min-size=30"))) {
            app.execute(WRITE);
            await().until(() -> app.usage().open() == 30);
            // HikariCP lends a connection untested for half a second after its last use.
            await().pollDelay(Duration.ofSeconds(1)).until(() -> app.usage().active() == 0);
            address.moveSilently(promoted.standbyPort());

            app.execute(WRITE);
            await().until(() -> app.usage().open() == 30 && app.usage().active() == 0);
            assertThat(app.pools().whyUnmanaged("dataSource")).isNull();
        }
    }

    @Test
    void abortsAStatementWhoseServerNoLongerHasItsSession() throws Exception {
        try (Address address = new Address(promoted.primaryPort());
                App app = promoted.app(address, STATIC, "spring.application.name=lost");
                Writers ours = new Writers(4, app.pool(), WRITE, promoted.sleep(0.2))) {
            awaitFull(app);

            address.silenceOpen();
            promoted.primaryAdmin()
                    .execute("select pg_terminate_backend(pid) from pg_stat_activity where application_name ~ '^lost'");
            long lost = System.nanoTime();

            await().until(() -> ours.workingSince(lost) == 4);
            assertThat(ours.failures())
                    .anySatisfy(failure -> assertThat(failure.getMessage()).contains("no longer has its session"));
            assertThat(failovers(app)).isEmpty();
        }
    }

    /** With {@code spare} connections the old primary can be asked, and with none it cannot. */
    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void letsReportsFinishOnASupersededPrimaryThatIsStillUp(int spare) throws Exception {
        try (Address address = new Address(promoted.primaryPort());
                App app = promoted.app(address, STATIC)) {
            awaitFull(app);
            address.leadTo(promoted.standbyPort());

            try (Writers reports = Writers.once(app.size() - spare, app.pool(), promoted.sleep(8))) {
                await().until(reports::finished);
                assertThat(reports.failures()).isEmpty();
            }
            assertThat(failovers(app)).isEmpty();
        }
    }

    @Test
    void letsAReportFinishWhileAnOperatorHasSuspendedThePool() throws Exception {
        try (Address address = new Address(promoted.primaryPort());
                App app = promoted.app(address, STATIC, "spring.datasource.hikari.allow-pool-suspension=true")) {
            awaitFull(app);
            try (Writers report = Writers.once(1, app.pool(), promoted.sleep(10))) {
                await().until(() -> app.usage().inSql() == 1);

                app.pool().getHikariPoolMXBean().suspendPool();
                address.leadTo(promoted.standbyPort());

                await().until(report::finished);
                assertThat(report.failures()).isEmpty();
            } finally {
                app.pool().getHikariPoolMXBean().resumePool();
            }
        }
    }

    /** The reports hold all that is open, so the census waits for a login. That is no test which has timed out. */
    @Test
    void letsReportsFinishThoughLoginsHungWhileTheAddressMoved() throws Exception {
        try (Address address = new Address(promoted.primaryPort());
                ServerSocket nowhere = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
                App app = promoted.app(address, "poolsizing.database.cores=1")) {
            awaitFull(app);
            address.leadTo(nowhere.getLocalPort());

            try (Writers reports = Writers.once(app.usage().open(), app.pool(), promoted.sleep(12))) {
                await().until(() -> app.tuner().pool().gate().longestWithoutConnection() > 3e9);
                address.leadTo(promoted.standbyPort());

                await().until(reports::finished);
                assertThat(reports.failures()).isEmpty();
            }
        }
    }

    static ConditionFactory await() {
        return Awaitility.await().atMost(Duration.ofSeconds(60));
    }

    /** Until the pool has all its connections, and a census has shown them. */
    static void awaitFull(App app) {
        await().until(() -> app.usage().open() >= app.size());
        awaitCensuses(app, 2);
    }

    static void awaitCensuses(App app, int count) {
        for (int i = 0; i < count; i++) {
            Optional<Instant> last = app.status().fleet().map(FleetView::time);
            await().until(() -> !app.status().fleet().map(FleetView::time).equals(last));
        }
    }

    static List<IncidentReport.Failover> failovers(App app) {
        return app.report().incidents().stream()
                .map(IncidentReport::failover)
                .filter(Objects::nonNull)
                .toList();
    }

    /** Returns when the address reached the new primary. */
    static long failOverSilently(Pair pair, Address address) {
        address.pause(true);
        pair.promote();
        address.moveSilently(pair.standbyPort());
        address.pause(false);
        return System.nanoTime();
    }

    static boolean isFull(HikariDataSource plain) {
        return plain.getHikariPoolMXBean().getTotalConnections() == plain.getMaximumPoolSize();
    }

    private static void assertFollowed(App app, Pair pair) {
        await().until(() -> !failovers(app).isEmpty());
        assertThat(failovers(app)).singleElement().satisfies(failover -> {
            assertThat(failover.from()).endsWith(":" + pair.primaryPort());
            assertThat(failover.to()).endsWith(":" + pair.standbyPort());
            assertThat(failover.recoveryMillis()).isPositive();
            assertThat(failover.replaced()).isPositive();
        });
    }
}
