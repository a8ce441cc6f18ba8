package io.github.poolsizing.promise;

import static org.awaitility.Awaitility.await;

import com.acme.service.Service;
import io.github.poolsizing.fixture.App;
import io.github.poolsizing.fixture.Database;
import io.github.poolsizing.fixture.PgBouncer;
import io.github.poolsizing.fixture.Postgres;
import io.github.poolsizing.promise.Scenario.Start;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.awaitility.core.ConditionFactory;
import org.springframework.boot.WebApplicationType;

/** One contender's replicas on a fresh database, in the state from which a scenario starts. */
final class Deployment implements AutoCloseable {

    private final Scenario scenario;
    private final Contender contender;
    private final Route route;
    private final Database database;
    private final ConnectionCounter connections;
    private final List<App> replicas = new ArrayList<>();
    private PgBouncer pooler;
    private SlowRelay relay;

    private Deployment(Postgres server, Scenario scenario, Contender contender, Route route) throws SQLException {
        this.scenario = scenario;
        this.contender = contender;
        this.route = route;
        this.database = server.newDatabase();
        this.connections = new ConnectionCounter(database);
    }

    /** Deploys, sends the scenario's load, waits for every answer and cleans up. */
    static Outcome run(Postgres server, Scenario scenario, Contender contender, Route route) throws Exception {
        try (Deployment deployment = start(server, scenario, contender, route)) {
            return deployment.outcome(scenario.load().send(deployment.app()));
        }
    }

    static Deployment start(Postgres server, Scenario scenario, Contender contender, Route route) throws Exception {
        Deployment deployment = new Deployment(server, scenario, contender, route);
        try {
            deployment.startReplicas();
            return deployment;
        } catch (Exception | Error e) {
            deployment.close();
            throw e;
        }
    }

    /** The replica that takes the load. */
    App app() {
        return replicas.get(replicas.size() - 1);
    }

    Database database() {
        return database;
    }

    ConnectionCounter connections() {
        return connections;
    }

    /** Waits for the answers. */
    Outcome outcome(List<CompletableFuture<Answer>> pending) throws SQLException {
        List<Answer> answers = pending.stream().map(CompletableFuture::join).toList();
        return new Outcome(answers, connections.most());
    }

    @Override
    public void close() throws IOException, SQLException {
        try (database;
                connections) {
            replicas.forEach(App::close);
            if (relay != null) {
                relay.close();
            }
            if (pooler != null) {
                pooler.close();
            }
        }
    }

    private void startReplicas() throws Exception {
        pooler = route.startPooler(database, scenario);
        String url = pooler == null ? database.url() : pooler.url();
        if (!scenario.connectDelay().isZero()) {
            relay = new SlowRelay(url, scenario.connectDelay());
            url = relay.url();
        }
        for (int i = 1; i <= scenario.replicas(); i++) {
            replicas.add(startReplica(url));
            Traffic.burst(10, "/ping").send(app()).forEach(CompletableFuture::join);
            reach(i == scenario.replicas() ? scenario.start() : Start.SETTLED);
        }
        connections.watch();
    }

    private App startReplica(String url) {
        return App.start(App.builder()
                .sources(Service.class)
                .sources(scenario.beans())
                .web(WebApplicationType.SERVLET)
                .properties(database.properties())
                .properties(
                        "spring.datasource.url=" + url,
                        "spring.datasource.hikari.connection-timeout="
                                + scenario.timeout().toMillis(),
                        "management.endpoint.health.probes.enabled=true",
                        "logging.level.io.github.poolsizing=error")
                .properties(route.properties(scenario))
                .properties(contender.properties(scenario)));
    }

    private void reach(Start start) throws SQLException {
        if (start == Start.NOT_STARTED) {
            return;
        }
        app().execute("select 1");
        if (start == Start.JUST_STARTED) {
            return;
        }
        if (contender.hasStarter()) {
            patiently("the database has answered").until(this::databaseHasAnswered);
        }
        if (contender.hasStarter() && route == Route.DIRECT) {
            patiently("every replica has counted the fleet").until(this::fleetIsCounted);
        }
        // The starter learns from its first connections that they are slow, and only then raises its size.
        patiently("the idle connections are open")
                .during(scenario.connectDelay().multipliedBy(4))
                .until(() -> open() >= idleSize());
        if (start == Start.QUIET && contender.hasStarter()) {
            patiently("the peak window has passed unused")
                    .during(Scenario.QUIET_WINDOW.multipliedBy(2))
                    .until(() -> app().report().usage().peak() <= 1);
        }
    }

    private boolean databaseHasAnswered() {
        var limit = app().report().inputs().get("serverLimit");
        return limit.value() != null || limit.source().contains("pooler");
    }

    /** A pooler's connections to the server say nothing of how many the pools have open. */
    private int open() throws SQLException {
        return route == Route.DIRECT
                ? connections.now()
                : replicas.stream()
                        .mapToInt(
                                replica -> replica.pool().getHikariPoolMXBean().getTotalConnections())
                        .sum();
    }

    private boolean fleetIsCounted() {
        return replicas.size() == 1
                || replicas.stream()
                        .map(replica ->
                                replica.report().inputs().get("replicas").value())
                        .allMatch(counted -> counted instanceof Number number && number.intValue() >= replicas.size());
    }

    private int idleSize() {
        return replicas.stream()
                .mapToInt(replica -> contender.idleSize(replica, scenario))
                .sum();
    }

    private static ConditionFactory patiently(String condition) {
        return await(condition)
                .dontCatchUncaughtExceptions()
                .pollInterval(Duration.ofMillis(25))
                .atMost(Duration.ofSeconds(30));
    }
}
