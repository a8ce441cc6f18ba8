package io.github.poolsizing.actuate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.jayway.jsonpath.DocumentContext;
import com.jayway.jsonpath.JsonPath;
import io.github.poolsizing.fixture.App;
import io.github.poolsizing.fixture.Crowd;
import io.github.poolsizing.fixture.Database;
import io.github.poolsizing.fixture.Postgres;
import java.net.http.HttpResponse;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A borrow that had to wait here would take longer than {@link #PROMPTLY} allows. */
class HealthTest {

    private static final Duration PROMPTLY = Duration.ofSeconds(3);
    private static final String OURS = "/actuator/health/poolsizing";

    @Test
    void answersUpWithEveryConnectionBorrowed() throws Exception {
        try (Database database = Postgres.shared().newDatabase();
                App app = start(database);
                Crowd holders = Crowd.holding(5, app.pool()).awaitDone(2)) {
            await().until(() -> app.usage().waiting() == 3);

            DocumentContext health = ask(app, OURS);
            assertThat(health.<String>read("$.status")).isEqualTo("UP");
            assertThat(health.<Map<String, Object>>read("$.details.dataSource"))
                    .containsAllEntriesOf(Map.of("size", 2, "active", 2, "waiting", 3))
                    .containsKeys("verdict", "message", "action");
            assertThat(ask(app, "/actuator/poolsizing/dataSource").<Integer>read("$.usage.waiting"))
                    .isEqualTo(3);
            assertThat(holders.done()).isEqualTo(2);
        }
    }

    @Test
    void answersUpWithTheVerdictWhileTheDatabaseIsDown() throws Exception {
        try (Postgres server = Postgres.start(Map.of())) {
            Database database = server.newDatabase();
            try (App app = start(database)) {
                server.stop();
                Crowd callers = Crowd.of(3, () -> app.execute("select 1"));
                try (callers) {
                    await().atMost(Duration.ofSeconds(20))
                            .until(() -> ask(app, OURS).read("$.details.dataSource.verdict"), "CANNOT_CONNECT"::equals);
                    assertThat(ask(app, OURS).jsonString()
                                    + ask(app, "/actuator/poolsizing").jsonString())
                            .contains("\"status\":\"UP\"", "\"code\":\"CANNOT_CONNECT\"")
                            .doesNotContain(database.password(), "jdbc:", "select 1");
                    server.restart();
                }
            }
        }
    }

    @Test
    void bootsOwnCheckDoesNotWaitOutTheQueue() throws Exception {
        try (Database database = Postgres.shared().newDatabase();
                App app = start(database)) {
            // Two connections serve ten of these a second, so the end of the queue waits eight seconds.
            Crowd crowd = Crowd.of(80, 1, () -> app.execute("select pg_sleep(0.2)"));
            try (crowd) {
                await().until(() -> app.usage().waiting() > 60);
                assertThat(ask(app, "/actuator/health/db").<String>read("$.status"))
                        .isEqualTo("UP");
                assertThat(app.usage().waiting()).isGreaterThan(30);
                crowd.interrupt();
            }
        }
    }

    @Test
    void canBeSwitchedOff() {
        try (Database database = Postgres.shared().newDatabase();
                App app = App.start(database, "management.health.poolsizing.enabled=false")) {
            assertThat(app.context().containsBean("poolsizingHealthIndicator")).isFalse();
        }
    }

    private static App start(Database database) throws SQLException, InterruptedException {
        App app = App.startWeb(
                        database,
                        "poolsizing.mode=static",
                        "poolsizing.database.cores=1",
                        "management.endpoint.health.show-details=always")
                .warm();
        app.get(OURS); // the first request initialises the servlet
        return app;
    }

    private static DocumentContext ask(App app, String path) throws InterruptedException {
        HttpResponse<String> reply = app.send(app.request(path).timeout(PROMPTLY));
        assertThat(reply.statusCode()).isEqualTo(200);
        return JsonPath.parse(reply.body());
    }
}
