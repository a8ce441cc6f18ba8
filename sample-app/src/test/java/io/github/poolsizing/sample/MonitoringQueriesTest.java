package io.github.poolsizing.sample;

import static io.github.poolsizing.sample.MonitoringFiles.ALERTS;
import static io.github.poolsizing.sample.MonitoringFiles.alert;
import static io.github.poolsizing.sample.MonitoringFiles.alerts;
import static io.github.poolsizing.sample.MonitoringFiles.all;
import static io.github.poolsizing.sample.MonitoringFiles.blocksOfTheManual;
import static io.github.poolsizing.sample.MonitoringFiles.dashboard;
import static io.github.poolsizing.sample.MonitoringFiles.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Runs the shipped queries on a Prometheus that scrapes the sample, whose pool is too small for its load. */
class MonitoringQueriesTest {

    private static final Map<String, String> VARIABLES =
            Map.of("namespace", "shop", "job", "orders", "pool", "dataSource");

    /** A word that is no function, keyword or unit, with its matchers. A quoted text matches without a group. */
    private static final String SELECTOR =
            "\"[^\"]*\"|\\b(?!(?:and|or|unless|bool|offset)\\b)([a-z_]\\w*+(?!\\s*\\()(?:\\{[^}]*})?)";

    private static final String LABEL_LIST = "\\b(?:by|on|without|ignoring|group_left|group_right) *\\(([^)]*)\\)";

    private static RunningSample sample;
    private static Prometheus prometheus;

    @BeforeAll
    static void start(@TempDir Path directory) throws IOException {
        Prometheus.find("prometheus");
        // The floor is above the ceiling, which is an urgent finding.
        sample = new RunningSample(
                "--poolsizing.max-size=2",
                "--poolsizing.max-threads=50",
                "--poolsizing.connections-per-thread=2",
                "--spring.datasource.hikari.connection-timeout=3000");
        sample.get("/accounts/1");
        prometheus = new Prometheus(configure(directory));
        sample.post("/load", "{\"workload\": \"long-hold\", \"threads\": 500, \"seconds\": 180}");
    }

    /** The manual's own configuration, with the sample as its only target and shorter intervals. */
    private static Path configure(Path directory) throws IOException {
        JsonNode configuration = blocksOfTheManual("yaml").stream()
                .filter(block -> block.contains("scrape_configs"))
                .map(block -> yaml(block.replace("15s", "1s")))
                .findFirst()
                .orElseThrow();
        configuration
                .findParents("targets")
                .forEach(group -> ((ObjectNode) group).putArray("targets").add(sample.address()));
        Files.copy(ALERTS, directory.resolve("alerts.yml"));
        return Files.writeString(directory.resolve("prometheus.yml"), configuration.toPrettyString());
    }

    @AfterAll
    static void stop() {
        if (prometheus != null) {
            prometheus.close();
        }
        if (sample != null) {
            sample.close();
        }
    }

    @Test
    void timeoutsInHikarisMetersRaiseAnAlertThatNamesTheBean() {
        eventually(() -> assertThat(prometheus.get("/alerts").findValues("summary"))
                .extracting(JsonNode::asString)
                .contains("orders: over 1% of borrows from dataSource time out on 1 replica(s)."));
    }

    @Test
    void everyRuleSelectsSeries() {
        eventually(() -> assertThat(alerts())
                .isNotEmpty()
                .allSatisfy(alert -> assertSelects(
                        alert.get("expr").asString(),
                        all("\\$labels\\.(\\w+)", alert.get("annotations").toString()))));
    }

    @Test
    void everyPanelSelectsSeries() {
        List<JsonNode> targets = dashboard().findParents("expr");

        eventually(() -> assertThat(targets)
                .isNotEmpty()
                .allSatisfy(target -> assertSelects(
                        interpolate(target.get("expr").asString()),
                        all("\\{\\{(\\w+)}}", target.path("legendFormat").asString("")))));
    }

    @Test
    void everyVariableOffersTheSample() {
        List<JsonNode> variables = dashboard().get("templating").findParents("allValue");
        assertThat(variables).hasSameSizeAs(VARIABLES.keySet());

        eventually(() -> assertThat(variables).allSatisfy(variable -> {
            String query = interpolate(variable.get("query").asString());
            String selector = all("^label_values\\((.+), \\w+\\)$", query).get(0);
            String label = all("(\\w+)\\)$", query).get(0);
            assertThat(prometheus.query(selector))
                    .extracting(series -> series.at("/metric/" + label).asString(""))
                    .containsExactly(VARIABLES.get(variable.get("name").asString()));
        }));
    }

    @Test
    void theManualsQuerySelectsSeries() {
        eventually(() -> assertThat(blocksOfTheManual("promql"))
                .isNotEmpty()
                .allSatisfy(query -> assertSelects(query, List.of("pool"))));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            PoolTimeouts        | timeout_total  | timeouts_total | hikaricp_connections_timeouts_total
            PoolTimeouts        | by (namespace  | by (namspace   | namspace
            PoolTimeouts        | "pool", "(.*)" | "job", "(.*)"  | result of
            PoolRefusesRequests | "true"         | "yes"          | enforced="yes"
            PoolSlowsRequests   | uri!~          | url!~          | url
            """)
    void aMistakeInAQueryIsNoticed(String alert, String right, String wrong, String named) {
        String query = alert(alert).get("expr").asString();

        eventually(() -> {
            assertSelects(query, List.of());
            assertThatThrownBy(() -> assertSelects(query.replace(right, wrong), List.of()))
                    .isInstanceOf(AssertionError.class)
                    .hasMessageContaining(named);
        });
    }

    /** Every selector finds series, every label exists, and only a threshold could leave the result empty. */
    private static void assertSelects(String query, List<String> labelsShown) {
        Set<String> labels = new HashSet<>();
        for (String selector : all(SELECTOR, query.replaceAll(LABEL_LIST, "()"))) {
            if (selector != null) {
                List<JsonNode> series = prometheus.query(selector);
                assertThat(series).as("series of %s", selector).isNotEmpty();
                assertThat(labelsOf(series))
                        .as("labels of %s", selector)
                        .containsAll(all("(\\w+) *(?:=~|!~|!=|=) *\"", selector));
                labels.addAll(labelsOf(series));
            }
        }
        List<String> named = new ArrayList<>();
        all(LABEL_LIST, query).forEach(list -> named.addAll(all("(\\w+)", list)));
        assertThat(labels).as("labels in %s", query).isNotEmpty().containsAll(named);

        List<JsonNode> result = prometheus.query(query.replaceAll("\\s(>=?|<=?|==)\\s", " $1 bool "));
        assertThat(result).as("result of %s", query).isNotEmpty();
        assertThat(labelsOf(result)).as("labels shown by %s", query).containsAll(labelsShown);
    }

    private static Set<String> labelsOf(List<JsonNode> series) {
        Set<String> labels = new HashSet<>();
        series.forEach(each -> labels.addAll(each.get("metric").propertyNames()));
        return labels;
    }

    private static String interpolate(String query) {
        String result = query.replace("$__rate_interval", "2m");
        for (var variable : VARIABLES.entrySet()) {
            result = result.replace("$" + variable.getKey(), variable.getValue());
        }
        return result;
    }

    /** A rate needs two scrapes, and a busy machine may lose some. */
    private static void eventually(ThrowingRunnable assertion) {
        await().atMost(Duration.ofSeconds(45))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(500))
                .untilAsserted(assertion);
    }
}
