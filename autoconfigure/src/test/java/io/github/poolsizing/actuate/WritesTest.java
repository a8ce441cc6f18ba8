package io.github.poolsizing.actuate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.jayway.jsonpath.JsonPath;
import com.zaxxer.hikari.HikariConfigMXBean;
import io.github.poolsizing.fixture.App;
import io.github.poolsizing.fixture.Database;
import io.github.poolsizing.fixture.Postgres;
import java.lang.management.ManagementFactory;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Map;
import javax.management.JMException;
import javax.management.JMX;
import javax.management.MBeanOperationInfo;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.WebApplicationType;

class WritesTest {

    private static final String POOL = "/actuator/poolsizing/dataSource";
    private static final String ALLOWED = "management.endpoint.poolsizing.access=unrestricted";
    private static final MBeanServer JMX_SERVER = ManagementFactory.getPlatformMBeanServer();

    private final Database database = Postgres.shared().newDatabase();
    private App app;

    @AfterEach
    void stop() {
        app.close();
        database.close();
    }

    @ParameterizedTest
    @EnumSource(names = {"SERVLET", "REACTIVE"})
    void pinsSwitchesUndoesAndRefusesABadBody(WebApplicationType stack) throws Exception {
        start(stack, ALLOWED);

        assertThat(JsonPath.<String>read(post(POOL, "{\"size\": 6}").body(), "$.state"))
                .isEqualTo("pinned");
        await().until(() -> database.connections() == 6);

        Map<String, String> complaints = Map.of(
                "{\"size\": 0}", "size must be between 1 and the ceiling of 43",
                "{\"size\": 44}", "size must be between 1 and the ceiling of 43",
                "{\"size\": 2.5}", "size must be a whole number",
                "{\"size\": \"many\"}", "size must be a whole number",
                "{\"size\": 99999999999}", "size must be a whole number",
                "{\"mode\": \"fast\"}", "mode must be",
                "{\"size\": 5, \"mode\": \"advise\"}", "either size or mode",
                "{\"sise\": 5}", "either size or mode",
                "{\"size\": null}", "either size or mode",
                "", "either size or mode");
        for (Map.Entry<String, String> bad : complaints.entrySet()) {
            HttpResponse<String> reply = post(POOL, bad.getKey());
            assertThat(reply.statusCode()).as(bad.getKey()).isEqualTo(400);
            assertThat(JsonPath.<String>read(reply.body(), "$.error")).contains(bad.getValue());
        }
        assertThat(post(POOL, "{\"size\": [5]}").statusCode()).isEqualTo(400);
        assertThat(post("/actuator/poolsizing/other", "{\"size\": 5}").statusCode())
                .isEqualTo(404);
        assertState("static", "pinned", 6);

        post(POOL, "{\"mode\": \"advise\"}");
        assertState("advise", "running", 10);

        post(POOL, "{\"size\": 7}");
        assertThat(app.send(app.request(POOL).DELETE()).statusCode()).isEqualTo(200);
        assertState("static", "running", 4);
        await().until(() -> database.connections() == 4);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "nothing=set",
                "management.endpoints.access.default=unrestricted",
                ALLOWED + " management.endpoints.access.max-permitted=read-only"
            })
    void withoutTheEndpointsOwnKeyNothingChanges(String properties) throws Exception {
        start(WebApplicationType.SERVLET, properties.split(" "));
        app.pool().setMaximumPoolSize(3);
        await().until(() -> app.size() == 3);

        assertThat(post(POOL, "{\"size\": 6}").statusCode()).isEqualTo(405);
        assertThat(app.send(app.request(POOL).DELETE()).statusCode()).isEqualTo(405);
        assertThat(JMX_SERVER.getMBeanInfo(endpoint()).getOperations())
                .extracting(MBeanOperationInfo::getName)
                .containsExactlyInAnyOrder("pools", "pool");
        assertState("static", "pinned", 3);
    }

    @Test
    void theSameWritesWorkOverJmx() throws Exception {
        start(
                WebApplicationType.NONE,
                ALLOWED,
                "spring.datasource.hikari.register-mbeans=true",
                "spring.datasource.hikari.pool-name=writes");

        invoke("pin", "dataSource", "6");
        assertThatThrownBy(() -> invoke("pin", "dataSource", "44")).hasStackTraceContaining("size must be between");
        assertState("static", "pinned", 6);
        invoke("switchMode", "dataSource", "advise");
        assertState("advise", "running", 10);
        invoke("undo", "dataSource");
        assertState("static", "running", 4);

        ObjectName config = new ObjectName("com.zaxxer.hikari:type=PoolConfig (writes)");
        JMX.newMXBeanProxy(JMX_SERVER, config, HikariConfigMXBean.class).setMaximumPoolSize(8);
        await().until(() -> app.size() == 8);
        assertState("static", "pinned", 8);
        invoke("undo", "dataSource");
        assertState("static", "running", 4);
    }

    private void start(WebApplicationType stack, String... properties) throws SQLException {
        app = App.start(App.builder()
                        .web(stack)
                        .properties(database.properties())
                        .properties(properties)
                        .properties(
                                "poolsizing.mode=static",
                                "poolsizing.database.cores=2",
                                "spring.jmx.enabled=true",
                                "management.endpoints.jmx.exposure.include=poolsizing"))
                .warm();
        await().until(() -> app.size() == 4 && app.report().size().ceiling() == 43);
    }

    private HttpResponse<String> post(String path, String body) throws InterruptedException {
        return app.send(
                app.request(path).header("Content-Type", "application/json").POST(BodyPublishers.ofString(body)));
    }

    private static ObjectName endpoint() throws JMException {
        return new ObjectName("org.springframework.boot:type=Endpoint,name=Poolsizing");
    }

    private static void invoke(String operation, Object... arguments) throws JMException {
        String[] signature =
                Collections.nCopies(arguments.length, String.class.getName()).toArray(String[]::new);
        JMX_SERVER.invoke(endpoint(), operation, arguments, signature);
    }

    private void assertState(String mode, String state, int size) {
        assertThat(app.report())
                .extracting(
                        PoolReport::mode,
                        PoolReport::state,
                        report -> report.size().current())
                .containsExactly(mode, state, size);
    }
}
