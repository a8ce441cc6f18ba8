package io.github.poolsizing.promise;

import static io.github.poolsizing.promise.Contender.ADVISE;
import static io.github.poolsizing.promise.Contender.STARTER;
import static io.github.poolsizing.promise.Route.DIRECT;
import static io.github.poolsizing.promise.Traffic.poisson;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.poolsizing.actuate.FlowReport;
import io.github.poolsizing.actuate.PoolReport;
import io.github.poolsizing.diagnosis.Verdict;
import io.github.poolsizing.fixture.App;
import io.github.poolsizing.fixture.Crowd;
import io.github.poolsizing.fixture.Postgres;
import io.github.poolsizing.overload.RequestRefusedException;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.observation.DefaultMeterObservationHandler;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.springframework.core.annotation.Order;
import org.springframework.http.ResponseEntity;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;

/** Who is refused early over real HTTP, and who is not. {@link OverloadBenchmark} has the latency. */
class OverloadTest {

    private static final String SLOW = "/in-transaction/1000";
    private static final String PROBE = "/actuator/health/liveness";

    /** The database serves under 40 of these a second. */
    private static final String QUERY = "/in-turn/25";

    private static final Duration LENGTH = ofSeconds(6);
    private static final Semaphore RUNNING = new Semaphore(3);

    @BeforeEach
    void takeTurn() {
        RUNNING.acquireUninterruptibly();
    }

    @AfterEach
    void endTurn() {
        RUNNING.release();
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void aSlowRouteIsRefusedAndTheOthersAreServed() throws Exception {
        // Its waits stay far below max-wait, so only the lack of threads can be the reason.
        assertOnlyTheSlowRouteIsRefused(slowRoute().timeout(ofSeconds(30)), "request threads");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    @EnabledForJreRange(min = JRE.JAVA_21)
    void theSameHoldsOnVirtualThreads() throws Exception {
        assertOnlyTheSlowRouteIsRefused(slowRoute().setting("spring.threads.virtual.enabled=true"), "max-wait");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void anOverloadedDatabaseIsRefusedUntilTheOverloadEnds() throws Exception {
        try (Deployment deployment = start(overload(), STARTER)) {
            App app = deployment.app();
            MeterRegistry observed = new SimpleMeterRegistry();
            app.context()
                    .getBean(ObservationRegistry.class)
                    .observationConfig()
                    .observationHandler(new DefaultMeterObservationHandler(observed));
            Outcome during = deployment.outcome(overload().load().send(app));
            Outcome after = deployment.outcome(poisson(8, ofSeconds(1), QUERY).send(app));

            assertThat(during.refused()).isPositive().isEqualTo(app.usage().refused());
            assertThat(after.failures()).as("%s", after).isZero();
            assertThat(observed.get("http.server.requests").tag("status", "503").timers())
                    .isNotEmpty();
            assertThat(observed.get("poolsizing.wait").tag("outcome", "served").timers())
                    .isNotEmpty();
            await().until(() -> app.report().flows().stream().noneMatch(FlowReport::overloaded));
        }
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void aBorrowInAFilterIsRefusedTooButNoHealthCheckOnItsWayThroughIt() throws Exception {
        Traffic traffic = poisson(100, LENGTH, "/ping").and(poisson(3, LENGTH, PROBE));
        Scenario scenario = limited(new Scenario("filter", traffic))
                .timeout(ofSeconds(30))
                .setting("poolsizing.requests.max-wait=1s")
                .bean(BorrowingFilter.class);
        Outcome outcome = Deployment.run(Postgres.shared(), scenario, STARTER, DIRECT);

        assertThat(outcome.of("/ping").refused()).isPositive().isEqualTo(outcome.failures());
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void theApplicationMayAnswerARefusalItself() throws Exception {
        Outcome outcome = Deployment.run(Postgres.shared(), overload().bean(OwnAnswer.class), STARTER, DIRECT);

        assertThat(outcome.refused()).isZero();
        assertThat(outcome.answers())
                .anySatisfy(answer -> assertThat(answer.detail())
                        .contains("refused early", "/in-turn/{millis} (QueryController.inTurn)", "max-wait"));
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void adviseModeOnlyReportsIt() throws Exception {
        try (Deployment deployment = start(overload(), ADVISE)) {
            Outcome outcome = deployment.outcome(overload().load().send(deployment.app()));

            assertThat(outcome.refused()).isZero();
            assertThat(deployment.app().usage().wouldRefuse()).isPositive();
            assertThat(deployment.app().findings()).contains("WOULD_REFUSE");
        }
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void itCanBeSwitchedOff() throws Exception {
        Scenario scenario = overload().setting("poolsizing.requests.shed=false");
        Outcome outcome = Deployment.run(Postgres.shared(), scenario, STARTER, DIRECT);

        assertThat(outcome.failures()).isPositive();
        assertThat(outcome.refused()).isZero();
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void fiveHundredClientsThatWaitForTheirAnswersAreAllServed() throws Exception {
        Load clients = new ClosedClients(500, ofSeconds(4), "/in-turn/5");
        assertAllServed(
                new Scenario("closed loop", clients).timeout(ofSeconds(30)).maxSize(10));
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void aBurstIsServedThoughItWaitsForLongerThanMaxWait() throws Exception {
        assertAllServed(limited(new Scenario("burst", Traffic.burst(200, QUERY).and(poisson(2, ofSeconds(4), PROBE))))
                .timeout(ofSeconds(30))
                .setting("poolsizing.requests.max-wait=1s"));
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void aBatchJobIsNeverRefused() throws Exception {
        Scenario scenario = limited(new Scenario("batch", Traffic.once("/ping")))
                .timeout(ofSeconds(30))
                .setting("poolsizing.requests.max-wait=100ms");
        try (Deployment deployment = start(scenario, STARTER);
                Crowd job = Crowd.of(
                        60, 4, () -> deployment.app().execute("select pg_advisory_xact_lock(1), pg_sleep(0.015)"))) {
            assertThat(job.finish().failures()).isEmpty();
            assertThat(deployment.app().usage().waitMillis().p50()).isGreaterThan(100);
        }
    }

    private static void assertOnlyTheSlowRouteIsRefused(Scenario scenario, String reason) throws Exception {
        try (Deployment deployment = start(scenario, STARTER)) {
            App app = deployment.app();
            List<CompletableFuture<Answer>> pending = scenario.load().send(app);
            PoolReport report =
                    await().until(app::report, each -> each.verdict().code() == Verdict.Code.OVERLOADED);
            Outcome outcome = deployment.outcome(pending);

            assertThat(outcome.of("/read").failures() + outcome.of(PROBE).failures())
                    .as("%s", outcome)
                    .isZero();
            assertThat(outcome.of(SLOW).refused()).isPositive().isEqualTo(refusals(app));
            String route = "/in-transaction/{millis} (QueryController.inTransaction)";
            assertThat(report.verdict().message()).contains(route, reason);
            assertThat(report.flows().get(0)).satisfies(flow -> {
                assertThat(flow.name()).isEqualTo(route);
                assertThat(flow.overloaded()).isTrue();
                assertThat(flow.share()).isGreaterThan(0.8);
                assertThat(flow.refused()).isPositive();
            });
            assertThat(outcome.mostConnections()).isLessThanOrEqualTo(12);
        }
    }

    private static long refusals(App app) {
        MeterRegistry meters = app.context().getBean(MeterRegistry.class);
        return (long) meters.get("poolsizing.refusals")
                .tag("enforced", "true")
                .functionCounter()
                .count();
    }

    private static void assertAllServed(Scenario scenario) throws Exception {
        Outcome outcome = Deployment.run(Postgres.shared(), scenario, STARTER, DIRECT);
        assertThat(outcome.requests()).isGreaterThanOrEqualTo(200);
        assertThat(outcome.failures()).as("%s", outcome).isZero();
    }

    private static Deployment start(Scenario scenario, Contender contender) throws Exception {
        return Deployment.start(Postgres.shared(), scenario, contender, DIRECT);
    }

    private static Scenario slowRoute() {
        Traffic traffic =
                poisson(50, LENGTH, SLOW).and(poisson(20, LENGTH, "/read")).and(poisson(2, LENGTH, PROBE));
        return limited(new Scenario("slow route", traffic));
    }

    private static Scenario overload() {
        return limited(new Scenario("overload", poisson(100, LENGTH, QUERY)));
    }

    /** Few threads run out soon. */
    private static Scenario limited(Scenario scenario) {
        return scenario.maxSize(12).setting("server.tomcat.threads.max=60").setting("server.jetty.threads.max=60");
    }

    /** As a session store does. */
    static class BorrowingFilter implements Filter {

        private final JdbcTemplate sql;

        BorrowingFilter(DataSource pool) {
            sql = new JdbcTemplate(pool);
        }

        @Override
        public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
                throws IOException, ServletException {
            sql.execute("select pg_advisory_xact_lock(1), pg_sleep(0.025)");
            chain.doFilter(request, response);
        }
    }

    @Order(0)
    @RestControllerAdvice
    static class OwnAnswer {

        @ExceptionHandler
        ResponseEntity<String> refused(RequestRefusedException refusal) {
            return ResponseEntity.status(429).body(refusal.getMessage());
        }
    }
}
