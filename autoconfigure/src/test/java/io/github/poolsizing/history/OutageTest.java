package io.github.poolsizing.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.acme.service.Service;
import io.github.poolsizing.actuate.IncidentReport;
import io.github.poolsizing.diagnosis.Verdict;
import io.github.poolsizing.fixture.App;
import io.github.poolsizing.fixture.Crowd;
import io.github.poolsizing.fixture.Database;
import io.github.poolsizing.fixture.Postgres;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** What an operator finds afterwards, in the report, the log and the meters. */
@ExtendWith(OutputCaptureExtension.class)
class OutageTest {

    @Test
    void anOutageThatHasEndedIsExplainedByTheReportAndByTheLog(CapturedOutput log) throws Exception {
        try (Database database = Postgres.shared().newDatabase();
                App app = start(
                        database,
                        "poolsizing.max-size=6",
                        "poolsizing.database.cores=1",
                        "poolsizing.requests.shed=false")) {
            Instant before = Instant.now();
            try (Crowd clients = Crowd.of(30, () -> app.get("/in-transaction/400"))) {
                await().atMost(Duration.ofSeconds(30))
                        .until(() -> app.report().incidents().stream()
                                .anyMatch(incident -> incident.timeouts() > 0
                                        && incident.verdicts().stream()
                                                .anyMatch(verdict -> verdict.code() == Verdict.Code.HELD_OUTSIDE_SQL)));
                assertThat(app.report().incidents().get(0).end()).isNull();
                clients.stop();
            }
            await().atMost(Duration.ofSeconds(30))
                    .until(() -> app.report().incidents().get(0).end() != null);

            assertThat(app.report().incidents()).hasSize(1);
            IncidentReport incident = app.report().incidents().get(0);
            assertThat(Instant.parse(incident.start()))
                    .isBetween(before.minusSeconds(1), Instant.parse(incident.end()));
            assertThat(incident.timeouts()).isEqualTo(app.usage().timeouts());
            assertThat(incident.worstWaitMillis()).isGreaterThanOrEqualTo(1000);
            assertThat(incident.holders().get(0).site()).startsWith("com.acme.service.");
            assertThat(incident.actions())
                    .anyMatch(action -> action.matches("The starter moved the size from \\d to 6.*"));
            assertThat(lines(log, "has an incident")).singleElement().asString().contains("WARN");
            assertThat(lines(log, "has come through an incident"))
                    .singleElement()
                    .asString()
                    .contains(
                            "WARN",
                            incident.timeouts() + " timed out",
                            "HELD_OUTSIDE_SQL",
                            "Holder: com.acme.service.",
                            "to 6");
            assertThat(lines(log, "has gone from 2 to 6 connections")).hasSize(1);
        }
    }

    @Test
    void aFindingReachesTheLogOnceAndAGaugeThatJoinsHikaris(CapturedOutput log) throws Exception {
        try (Database database = Postgres.shared().newDatabase();
                App app = start(
                        database, "spring.datasource.hikari.maximum-pool-size=20", "poolsizing.replicas.count=12")) {
            await().until(() -> !lines(log, "finding FIXED_SIZE_OVER_LIMIT").isEmpty());

            MeterRegistry meters = app.context().getBean(MeterRegistry.class);
            String hikaris = meters.get("hikaricp.connections").gauge().getId().getTag("pool");
            assertThat(meters.get("poolsizing.finding")
                            .tags("code", "FIXED_SIZE_OVER_LIMIT", "hikari.pool", hikaris)
                            .gauge()
                            .value())
                    .isEqualTo(1);
            assertThat(meters.get("poolsizing.size").gauges())
                    .singleElement()
                    .matches(size -> hikaris.equals(size.getId().getTag("hikari.pool")));
            assertThat(lines(log, "finding FIXED_SIZE_OVER_LIMIT"))
                    .singleElement()
                    .asString()
                    .contains("WARN");
            assertThat(lines(log, "Pool 'dataSource'").get(0))
                    .contains("keeps its size of 20", "poolsizing.mode=adaptive");
            assertThat(app.findings()).contains("OWN_SIZE_KEPT");
            assertThat(app.report().incidents()).isEmpty();
        }
    }

    private static List<String> lines(CapturedOutput log, String text) {
        return log.getOut().lines().filter(line -> line.contains(text)).toList();
    }

    private static App start(Database database, String... properties) throws Exception {
        return App.start(App.builder()
                        .sources(Service.class)
                        .web(WebApplicationType.SERVLET)
                        .properties(database.properties())
                        .properties("spring.datasource.hikari.connection-timeout=1000")
                        .properties(properties))
                .warm();
    }
}
