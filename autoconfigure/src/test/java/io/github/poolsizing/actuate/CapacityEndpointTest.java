package io.github.poolsizing.actuate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.jayway.jsonpath.DocumentContext;
import com.jayway.jsonpath.JsonPath;
import io.github.poolsizing.fixture.App;
import io.github.poolsizing.fixture.Crowd;
import io.github.poolsizing.fixture.LimitedServer;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.WebApplicationType;

class CapacityEndpointTest {

    private static final String LIST = "/actuator/poolsizing";
    private static final String POOL = LIST + "/dataSource";

    private static final Map<String, String> REFUSED = Map.of(
            "replicas=0", "replicas is below 1",
            "databaseCores=many", "databaseCores is not a number",
            "maxConnections=1,000", "maxConnections has a comma",
            "share=0.5", "share has no percent sign: did you mean 50%?",
            "timeline=maybe", "timeline must be true or false",
            "replicas=2&replicas=3", "replicas is given more than once",
            "replicas=", "replicas has no value",
            "share", "share has no value",
            "replicas=2&max_connections=200", "max_connections is not a parameter. Use replicas, databaseCores,");

    @ParameterizedTest
    @EnumSource(names = {"SERVLET", "REACTIVE"})
    void everyParameterIsUsedOrRefused(WebApplicationType stack) throws Exception {
        try (LimitedServer server = LimitedServer.start("postgresql", 100);
                Connection other = server.connect();
                App app = App.start(App.builder()
                                .web(stack)
                                .properties(server.properties())
                                .properties("spring.datasource.hikari.maximum-pool-size=20"))
                        .warm()) {
            other.setClientInfo("ApplicationName", "reports");
            await().ignoreExceptions()
                    .until(() -> app.report().fleet().otherClients().open() == 1 && app.size() == 20);

            twelveReplicasDoNotFit(app);
            theyFitAHigherLimit(app);
            assertThat(app.report().fleet().mostReplicas()).isEqualTo(3);
            assertThat(app.report().budget().mostReplicas()).isEqualTo(3);
            assertThat(app.context()
                            .getBean(MeterRegistry.class)
                            .get("poolsizing.fleet.most.replicas")
                            .gauge()
                            .value())
                    .isEqualTo(3);
            assertThat(app.get(POOL).body()).doesNotContain("\"capacity\"", "what-if");
            for (String path : List.of(LIST, POOL)) {
                for (Map.Entry<String, String> refused : REFUSED.entrySet()) {
                    HttpResponse<String> reply = app.get(path + "?" + refused.getKey());
                    assertThat(reply.statusCode()).as(refused.getKey()).isEqualTo(400);
                    assertThat(JsonPath.<String>read(reply.body(), "$.error")).startsWith(refused.getValue());
                }
            }
            assertThat(sendAsTyped(app, POOL + "?replicas=2&share=25%"))
                    .as("refused or used, as the web server allows, and never dropped")
                    .containsPattern("^HTTP/1.. 400|\"share\":\\{\"value\":\"25%\"");
        }
    }

    @Test
    void aPlanThatLeavesEachReplicaLessThanWasMeasuredSaysSo() throws Exception {
        try (LimitedServer server = LimitedServer.start("postgresql", 100);
                App app = App.start(
                                App.builder().web(WebApplicationType.SERVLET).properties(server.properties()))
                        .warm()) {
            Crowd.holding(14, app.pool()).awaitDone(14).close();
            await().until(() -> app.status().peak() == 14);

            Map<String, Object> capacity =
                    JsonPath.read(app.get(POOL + "?replicas=12").body(), "$.capacity");

            assertThat(capacity)
                    .containsAllEntriesOf(Map.of("fits", true, "demandFits", false, "demand", 14, "part", 5));
            assertThat(capacity.get("message")).asString().contains("the measured demand does not fit");
        }
    }

    @ParameterizedTest
    @CsvSource({"adaptive, poolsizing.min-size=5", "advise, poolsizing.mode=adaptive"})
    void aMinimumIdleCountsAsTheFloorThatItIs(String mode, String remedy) throws Exception {
        try (LimitedServer server = LimitedServer.start("postgresql", 100);
                App app = App.start(App.builder()
                                .web(WebApplicationType.SERVLET)
                                .properties(server.properties())
                                .properties("spring.datasource.hikari.minimum-idle=10", "poolsizing.mode=" + mode))
                        .warm()) {
            Map<String, Object> capacity =
                    JsonPath.read(app.get(POOL + "?replicas=12").body(), "$.capacity");

            assertThat(capacity).containsAllEntriesOf(Map.of("fits", false, "needed", 150, "mostReplicas", 6));
            assertThat(capacity.get("actions")).asString().contains("minimum-idle=5 and " + remedy);
        }
    }

    private static void twelveReplicasDoNotFit(App app) throws InterruptedException {
        DocumentContext json = JsonPath.parse(app.get(POOL + "?replicas=12").body());
        assertThat(json.<Map<String, Object>>read("$.capacity"))
                .containsAllEntriesOf(
                        Map.of("fits", false, "needed", 300, "available", 86, "spare", -214, "otherClients", 1))
                .containsAllEntriesOf(Map.of("mostReplicas", 3, "largestSize", 5, "leastMaxConnections", 338))
                .containsKeys("message", "actions");
        assertThat(json.<List<String>>read(
                        "$.findings[?(@.code == 'FIXED_SIZE_OVER_LIMIT' && @.urgent == true)].action"))
                .containsExactly("spring.datasource.hikari.maximum-pool-size=5");
        assertThat(json.<List<String>>read("$.findings[*].code"))
                .containsOnlyOnce("OWN_SIZE_KEPT")
                .doesNotContain("RECOMMENDED_SIZE");
    }

    private static void theyFitAHigherLimit(App app) throws InterruptedException {
        String body = app.get(LIST + "?replicas=12&databaseCores=48&maxConnections=1003&share=50%25&timeline=true")
                .body();
        DocumentContext json = JsonPath.parse(JsonPath.<Object>read(body, "$.pools.dataSource"));
        assertThat(json.<Map<String, Object>>read("$.capacity"))
                .containsAllEntriesOf(Map.of("fits", true, "available", 450, "spare", 150));
        assertThat(json.<Integer>read("$.size.formula")).isEqualTo(4);
        assertThat(json.<String>read("$.inputs.serverLimit.source")).isEqualTo("what-if");
        assertThat(json.<List<Object>>read("$.timeline")).isNotEmpty();
        assertThat(body).doesNotContain("FIXED_SIZE_OVER_LIMIT");
    }

    /** Java's own client refuses an address with a bare percent sign, which curl sends. */
    private static String sendAsTyped(App app, String target) throws IOException {
        URI address = app.request("/").build().uri();
        try (Socket socket = new Socket(address.getHost(), address.getPort())) {
            socket.setSoTimeout(30_000);
            String request = "GET " + target + " HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n";
            socket.getOutputStream().write(request.getBytes(StandardCharsets.US_ASCII));
            return new String(socket.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        }
    }
}
