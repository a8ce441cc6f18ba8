package io.github.poolsizing.actuate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import brave.Tracing;
import brave.handler.MutableSpan;
import brave.handler.SpanHandler;
import brave.propagation.TraceContext;
import com.acme.service.Service;
import io.github.poolsizing.fixture.App;
import io.github.poolsizing.fixture.Crowd;
import io.github.poolsizing.fixture.Database;
import io.github.poolsizing.fixture.Postgres;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.tracing.brave.bridge.BraveCurrentTraceContext;
import io.micrometer.tracing.brave.bridge.BraveTracer;
import io.micrometer.tracing.handler.DefaultTracingObservationHandler;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.WebApplicationType;

class WaitObservationsTest {

    private final List<MutableSpan> spans = new CopyOnWriteArrayList<>();

    @ParameterizedTest
    @ValueSource(strings = {"adaptive", "advise"})
    void aWaitIsASpanUnderItsRequestAndABorrowWithoutOneIsNone(String mode) throws Exception {
        try (Database database = Postgres.shared().newDatabase();
                Tracing brave = tracing();
                App app = App.start(App.builder()
                        .sources(Service.class)
                        .web(WebApplicationType.SERVLET)
                        .properties(database.properties())
                        .properties(
                                "poolsizing.mode=" + mode,
                                "spring.datasource.hikari.maximum-pool-size=2",
                                "spring.datasource.hikari.connection-timeout=5000"))) {
            var tracer = new BraveTracer(brave.tracer(), new BraveCurrentTraceContext(brave.currentTraceContext()));
            app.warm()
                    .context()
                    .getBean(ObservationRegistry.class)
                    .observationConfig()
                    .observationHandler(new DefaultTracingObservationHandler(tracer));
            await().until(() -> app.usage().open() == 2);

            app.get("/read");
            await().until(() -> !named("http get /read").isEmpty());
            assertThat(named("wait for connection")).isEmpty();

            try (Crowd clients = Crowd.of(6, () -> app.get("/in-transaction/200"))) {
                MutableSpan wait = await().atMost(java.time.Duration.ofSeconds(30))
                        .until(
                                () -> named("wait for connection").stream()
                                        .filter(span -> span.tag("holder") != null)
                                        .filter(span -> "HELD_OUTSIDE_SQL".equals(span.tag("verdict")))
                                        .findFirst(),
                                found -> found.isPresent())
                        .orElseThrow();
                clients.stop();

                assertThat(wait.tags()).containsEntry("pool", "dataSource").containsEntry("outcome", "served");
                assertThat(wait.tag("holder")).startsWith("com.acme.service.");
                await().untilAsserted(() -> assertThat(named("http get /in-transaction/{millis}"))
                        .anyMatch(request -> request.id().equals(wait.parentId())));
            }
        }
    }

    private List<MutableSpan> named(String name) {
        return spans.stream().filter(span -> name.equals(span.name())).toList();
    }

    private Tracing tracing() {
        return Tracing.newBuilder()
                .addSpanHandler(new SpanHandler() {
                    @Override
                    public boolean end(TraceContext context, MutableSpan span, Cause cause) {
                        return spans.add(span);
                    }
                })
                .build();
    }
}
