package io.github.poolsizing.fleet;

import static io.github.poolsizing.fleet.Fleet.ceiling;
import static io.github.poolsizing.fleet.Fleet.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.poolsizing.fixture.App;
import io.github.poolsizing.fixture.Crowd;
import io.github.poolsizing.fixture.LimitedServer;
import io.github.poolsizing.fixture.Program;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A service's day on a server with 40 slots, with nothing declared. Prints the figures of docs/benchmarks.md. */
@Tag("long")
class RolloutTest {

    private final AtomicInteger mostOpen = new AtomicInteger();

    @ParameterizedTest
    @ValueSource(strings = {"postgresql", "mariadb"})
    void nobodyIsRefusedAndTheSurvivorGetsItsShareBack(String driver) {
        try (LimitedServer server = LimitedServer.start(driver, 40);
                Fleet fleet = new Fleet(server.properties())) {
            App first = fleet.arrive(server.sleep(0.02));
            eventually().until(() -> server.connections() > 10);
            int share = ceiling(first);
            try (Crowd logins = logins(server)) {
                boolean killedOneFailed = scaleOutReplaceAndScaleIn(server, fleet, true, true);
                long left = System.nanoTime();
                App survivor = fleet.replicas().get(0);
                await().atMost(Duration.ofSeconds(30)).until(() -> ceiling(survivor) == share);
                long shareBack = System.nanoTime() - left;
                // One of them may be the ordinary login.
                await().atMost(Duration.ofSeconds(30).minusNanos(shareBack)).until(() -> server.connections() > 11);

                print(driver + " with the starter, a census apart", server, fleet, logins);
                System.out.printf(
                        "Ceiling of %d back after %.1f s, over 10 open after %.1f s%n",
                        share, shareBack / 1e9, (System.nanoTime() - left) / 1e9);
                assertThat(server.refusals()).isZero();
                assertThat(fleet.failures()).isEmpty();
                assertThat(killedOneFailed).isFalse();
                assertThat(logins.failures()).isEmpty();
                assertThat(logins.done()).isPositive();
            }
        }
    }

    /** Each newcomer opens a few connections before the others have heard of it, and the free slots may not last. */
    @ParameterizedTest
    @ValueSource(strings = {"postgresql", "mariadb"})
    void replicasThatArriveFasterThanTheCensusLoseNoRequestAndAreSeldomRefused(String driver) {
        long plain = refusalsAtFullSpeed(driver, false);

        assertThat(refusalsAtFullSpeed(driver, true)).isLessThan(plain / 10);
    }

    private long refusalsAtFullSpeed(String driver, boolean starter) {
        mostOpen.set(0);
        try (LimitedServer server = LimitedServer.start(driver, 40);
                Fleet fleet = new Fleet(server.properties(), "poolsizing.enabled=" + starter)) {
            fleet.arrive(server.sleep(0.02));
            eventually().until(() -> server.connections() >= (starter ? 11 : 10));

            try (Crowd logins = logins(server)) {
                boolean killedOneFailed = scaleOutReplaceAndScaleIn(server, fleet, starter, false);

                print(driver + (starter ? " with the starter" : " with plain HikariCP"), server, fleet, logins);
                if (starter) {
                    assertThat(fleet.failures()).isEmpty();
                    assertThat(killedOneFailed).isFalse();
                } else {
                    assertThat(logins.failures()).isNotEmpty();
                }
                return server.refusals();
            }
        }
    }

    /** Nobody waits for shares to settle. If {@code paced}, the service grows by one replica in a census. Says whether a request failed in the replica that was killed. */
    private static boolean scaleOutReplaceAndScaleIn(
            LimitedServer server, Fleet fleet, boolean starter, boolean paced) {
        String sql = server.sleep(0.02);
        while (fleet.replicas().size() < 8) {
            fleet.arrive(sql);
            Integer count = fleet.replicas().size();
            if (paced) {
                eventually()
                        .until(() -> fleet.replicas().stream()
                                .allMatch(app -> count.equals(Fleet.input(app, "observedReplicas"))));
            }
        }
        List<App> old = fleet.replicas();
        for (App replaced : old.subList(0, 7)) {
            fleet.arrive(sql);
            fleet.leave(replaced);
        }
        try (Program doomed = ReplicaProcess.start(sql, server.properties(), "poolsizing.enabled=" + starter)) {
            fleet.leave(old.get(7));
            fleet.replicas().subList(1, 7).forEach(fleet::leave);
            return doomed.log().contains(ReplicaProcess.FAILED);
        }
    }

    /** An ordinary user who logs in about ten times a second. */
    private Crowd logins(LimitedServer server) {
        return Crowd.of(1, () -> {
            mostOpen.accumulateAndGet(server.connections(), Math::max);
            try (Connection connection = server.connect();
                    Statement statement = connection.createStatement()) {
                statement.execute(server.sleep(0.1));
            }
        });
    }

    private void print(String run, LimitedServer server, Fleet fleet, Crowd logins) {
        System.out.printf(
                "%s: at most %d open, %d refusals, %d failed requests, %d logins worked and %d failed%n",
                run,
                mostOpen.get(),
                server.refusals(),
                fleet.failures().size(),
                logins.done(),
                logins.failures().size());
    }
}
