package io.github.poolsizing.fleet;

import static io.github.poolsizing.fleet.Fleet.ceiling;
import static io.github.poolsizing.fleet.Fleet.eventually;
import static io.github.poolsizing.fleet.Fleet.input;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.poolsizing.fixture.App;
import io.github.poolsizing.fixture.Crowd;
import io.github.poolsizing.fixture.LimitedServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Replicas, services and other clients on one real server. Prints the figures of docs/fleets.md. */
class DemandTest {

    private final List<AutoCloseable> started = new ArrayList<>();
    private LimitedServer server;

    @AfterEach
    void stop() throws Exception {
        for (int i = started.size() - 1; i >= 0; i--) {
            started.get(i).close();
        }
    }

    /** The budget is 87, and seven idle replicas leave 73 of it. */
    @Test
    void oneBusyReplicaOfEightGetsWhatTheOthersLeaveAndHandsItOn() throws Exception {
        serve("postgresql", 100);
        List<App> fleet = replicas(8, "poolsizing.database.cores=1");
        eventually().until(() -> server.connections() <= 8 * 3);
        int left = 87 - (server.connections() - open(fleet.get(0)));

        Crowd first = load(fleet.get(0), 100);
        double borrowed = secondsUntil(() -> server.connections() >= 87 - 0.1 * left, 30);
        int most = open(fleet.get(0));
        assertThat(fleet.get(0).report().explanation()).anyMatch(line -> line.contains("8 guaranteed + "));

        // A pool that yields while its load trails off keeps twice the rest for 30 s. So a census passes first, and the
        // hand-over must be done before those 30 s.
        first.close();
        await().during(Duration.ofSeconds(3)).until(() -> open(fleet.get(0)) > 10);
        Crowd next = load(fleet.get(1), 100);
        double guarantee = secondsUntil(() -> open(fleet.get(1)) >= 8, 30);
        double rest =
                guarantee + secondsUntil(() -> server.connections() >= 87 - 0.1 * left && open(fleet.get(0)) <= 10, 25);

        Crowd third = load(fleet.get(2), 100);
        double even = secondsUntil(() -> 1.2 * open(fleet.get(2)) >= open(fleet.get(1)), 40);

        System.out.printf(
                "%d of %d after %.1f s; the next had its guarantee after %.1f s and the rest after %.1f s; even after %.1f s%n",
                most, left, borrowed, guarantee, rest, even);
        assertThat(List.of(first, next, third))
                .allSatisfy(load -> assertThat(load.failures()).isEmpty());
        assertThat(server.refusals()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"postgresql", "mariadb"})
    void oneOfThreeReplicasOnFiftySlotsGetsTheTwentyThatItNeeds(String driver) throws SQLException {
        serve(driver, 50);
        App busy = replicas(3, "poolsizing.database.cores=1").get(0);

        Crowd holders = keep(Crowd.holding(20, busy.pool())).awaitDone(20);

        assertThat(holders.failures()).isEmpty();
        assertThat(server.connections()).isGreaterThanOrEqualTo(20 + 2 * 2);
        assertThat(server.refusals()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"postgresql", "mariadb"})
    void aReplicaBorrowsFromThoseThatAreAbsentAndStillLeavesThemRoomToStart(String driver) throws SQLException {
        serve(driver, 100);
        Fleet fleet = keep(new Fleet(server.properties(), "poolsizing.replicas.max=12"));
        App first = fleet.add().warm();
        await().until(() -> ceiling(first) == 10);
        assertThat(first.status().plan().guaranteed()).isLessThanOrEqualTo(6);
        Crowd load = load(first, 100);
        eventually().until(() -> server.connections() >= 42);

        for (int i = 1; i < 12; i++) {
            fleet.add();
        }
        List<Crowd> arrivals =
                fleet.replicas().stream().skip(1).map(app -> load(app, 10)).toList();

        eventually().until(() -> fleet.replicas().stream().allMatch(app -> open(app) >= 5));
        assertThat(server.refusals()).isZero();
        assertThat(load.failures()).isEmpty();
        assertThat(arrivals).allSatisfy(crowd -> assertThat(crowd.failures()).isEmpty());
    }

    /** Its statements are slow without any work, so only trials can show that more of them at once pay. */
    @Test
    void theOnlyReplicaAtWorkFindsItsLimitWithoutTheOthers() throws SQLException {
        serve("postgresql", 50);
        App busy = replicas(3, "poolsizing.database.cores=1").get(0);

        keep(Crowd.of(40, () -> busy.execute(server.sleep(0.05))));

        eventually().untilAsserted(() -> {
            assertThat(server.connections()).isGreaterThanOrEqualTo(20 + 2 * 2);
            assertThat(busy.tuner().status().limit()).isGreaterThanOrEqualTo(20);
        });
    }

    @Test
    void aFixedSizeRestsOnTheGuaranteeAlone() throws SQLException {
        serve("postgresql", 100);
        App app = replicas(1, "poolsizing.replicas.max=12", "poolsizing.mode=static", "poolsizing.database.cores=64")
                .get(0);

        load(app, 20);

        await().during(Duration.ofSeconds(1)).until(() -> server.connections() == 5 && ceiling(app) == 5);
    }

    @Test
    void aShareIsTakenOfWhatIsLeftBeyondTheReserve() throws SQLException {
        serve("postgresql", 1000);
        App app = replicas(1, "poolsizing.database.share=10%").get(0);

        keep(Crowd.holding(30, app.pool())).awaitDone(30);

        assertThat(app.report().budget().connections()).isEqualTo((997 - 100) / 10);
        assertThat(server.connections()).isGreaterThanOrEqualTo(30);
    }

    @Test
    void theLastOfNineCachedContextsGetsTheEightThatATestNeeds() throws SQLException {
        serve("postgresql", 100);
        App last = replicas(9, "poolsizing.database.cores=1", "spring.datasource.hikari.connection-timeout=3000")
                .get(8);

        Crowd holders = keep(Crowd.holding(8, last.pool()));

        await().until(() -> holders.done() == 8 || !holders.failures().isEmpty());
        assertThat(holders.failures()).isEmpty();
        assertThat(server.connections()).isGreaterThanOrEqualTo(8 + 8 * 2);
    }

    @Test
    void aPoolGetsItsFloorFromTheReserve() throws SQLException {
        serve("postgresql", 100);
        for (int i = 0; i < 88; i++) {
            keep(server.connect());
        }
        App app = replicas(1, "poolsizing.min-size=4").get(0);

        keep(Crowd.holding(4, app.pool())).awaitDone(4);

        assertThat(server.connections()).isEqualTo(88 + 4);
    }

    @Test
    void aPoolWhoseConnectionsAreAllHeldLearnsThatOtherClientsHaveLeft() throws SQLException {
        serve("postgresql", 30);
        List<Connection> others = new ArrayList<>();
        while (others.size() < 23) {
            others.add(keep(server.connect()));
        }
        App app = replicas(1).get(0);
        await().until(() -> ceiling(app) == 2);
        keep(Crowd.holding(2, app.pool())).awaitDone(2);
        for (Connection other : others) {
            other.close();
        }

        app.execute("select 1");

        assertThat(server.connections()).isGreaterThan(2);
    }

    @Test
    void threeServicesThatDeclareNoShareEndEven() throws SQLException {
        serve("postgresql", 50);
        List<App> services = new ArrayList<>();
        for (String name : List.of("orders", "billing", "search")) {
            App app = replicas(1, "spring.application.name=" + name).get(0);
            services.add(app);
            load(app, 40);
            eventually().until(() -> open(app) > 10);
        }

        eventually().until(() -> services.stream().allMatch(app -> open(app) >= 12 && open(app) <= 14));
        assertThat(server.connections()).isBetween(36, 42);
        assertThat(server.refusals()).isZero();
    }

    /** Beside a plain pool of 10 it would get 27. */
    @ParameterizedTest(name = "the pool is busy: {0}")
    @ValueSource(booleans = {true, false})
    void aClientWithoutTheStarterGetsWhatAPlainPoolWouldLeaveIt(boolean busy) throws SQLException {
        serve("postgresql", 40);
        App app = replicas(1).get(0);
        Crowd load = load(app, 40);
        eventually().until(() -> server.connections() >= 15);
        if (!busy) {
            load.close();
        }

        int[] logins = {0};
        await().dontCatchUncaughtExceptions()
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(500))
                .atMost(Duration.ofSeconds(30))
                .until(() -> {
                    keep(server.connect());
                    return ++logins[0] == 27;
                });

        assertThat(server.refusals()).isZero();
        assertThat(load.failures()).isEmpty();
        if (busy) {
            assertThat(server.connections()).isEqualTo(27 + 10);
        }
    }

    private void serve(String driver, int maxConnections) {
        server = keep(LimitedServer.start(driver, maxConnections));
    }

    /** Idle, and each has counted the others. */
    private List<App> replicas(int count, String... properties) throws SQLException {
        Fleet fleet = keep(new Fleet(server.properties(), properties));
        for (int i = 0; i < count; i++) {
            fleet.add().warm();
        }
        eventually()
                .until(() -> fleet.replicas().stream()
                        .allMatch(app -> input(app, "observedReplicas").equals(count)));
        return fleet.replicas();
    }

    /** Callers that hold their connections outside SQL, so that every further one pays. */
    private Crowd load(App app, int threads) {
        return keep(Crowd.of(threads, () -> {
            try (Connection connection = app.pool().getConnection();
                    Statement statement = connection.createStatement()) {
                statement.execute("select 1");
                Thread.sleep(100);
            }
        }));
    }

    private static int open(App app) {
        return app.usage().open();
    }

    private static double secondsUntil(Callable<Boolean> condition, int limit) {
        long start = System.nanoTime();
        eventually().atMost(Duration.ofSeconds(limit)).until(condition);
        return (System.nanoTime() - start) / 1e9;
    }

    private <T extends AutoCloseable> T keep(T resource) {
        started.add(resource);
        return resource;
    }
}
