package io.github.poolsizing.actuate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.jayway.jsonpath.DocumentContext;
import com.jayway.jsonpath.JsonPath;
import io.github.poolsizing.fixture.App;
import io.github.poolsizing.fixture.Crowd;
import io.github.poolsizing.fixture.Database;
import io.github.poolsizing.fixture.Postgres;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;

class EndpointTest {

    @Test
    void explainsAFullPoolInTheDocumentedShape() throws Exception {
        try (Database database = Postgres.shared().newDatabase();
                App app = App.startWeb(database, "poolsizing.mode=static", "poolsizing.database.cores=2")
                        .warm()) {
            await().until(() -> database.connections() == 4);
            app.pool().setMaximumPoolSize(3);
            await().until(() -> app.size() == 3);
            Crowd holders = Crowd.holding(4, app.pool()).awaitDone(3);
            try (holders) {
                await().until(() -> app.usage().waiting() == 1);
                String body = app.get("/actuator/poolsizing").body();
                DocumentContext json = JsonPath.parse(JsonPath.<Object>read(body, "$.pools.dataSource"));

                assertThat(json.<Map<String, Object>>read("$"))
                        .containsEntry("mode", "static")
                        .containsEntry("state", "pinned")
                        .containsEntry("gated", true)
                        .containsKeys("explanation", "findings", "curve");
                assertThat(json.<Map<String, Object>>read("$.size"))
                        .isEqualTo(Map.of("current", 3, "recommended", 4, "formula", 4, "floor", 2, "ceiling", 43));
                assertThat(json.<Map<String, Object>>read("$.usage"))
                        .containsAllEntriesOf(
                                Map.of("active", 3, "waiting", 1, "peak", 3, "saturation", 1.0, "timeouts", 0))
                        .containsKeys("open", "throughput", "waitMillis");
                assertThat(json.<Double>read("$.usage.holdMillis.p99")).isPositive();
                assertThat(json.<Integer>read("$.inputs.databaseCores.value")).isEqualTo(2);
                assertThat(json.<String>read("$.inputs.databaseCores.source")).contains("poolsizing.database.cores");
                assertThat(json.<Map<String, Object>>read("$.inputs.maxThreads"))
                        .containsOnlyKeys("source");
                assertThat(json.<Map<String, Object>>read("$.decisions[0]"))
                        .containsEntry("from", 4)
                        .containsEntry("to", 3);
                assertThat(Instant.parse(json.read("$.decisions[0].time"))).isBefore(Instant.now());
                assertThat(body).doesNotContain(database.password(), "jdbc:");

                assertThat(JsonPath.<Integer>read(
                                app.get("/actuator/poolsizing/dataSource").body(), "$.size.current"))
                        .isEqualTo(3);
                assertThat(app.get("/actuator/poolsizing/other").statusCode()).isEqualTo(404);
            }
        }
    }
}
