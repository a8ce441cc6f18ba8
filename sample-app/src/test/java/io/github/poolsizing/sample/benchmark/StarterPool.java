package io.github.poolsizing.sample.benchmark;

import com.zaxxer.hikari.HikariDataSource;
import io.github.poolsizing.actuate.PoolSizingEndpoint;
import io.github.poolsizing.sample.EmbeddedDatabase;
import io.github.poolsizing.sample.Workload;
import java.lang.management.ManagementFactory;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The pool of a real Spring Boot application that has the starter as a dependency. */
final class StarterPool implements Pool {

    @EnableAutoConfiguration
    static class Application {}

    private final ConfigurableApplicationContext context;
    private final DataSource pool;
    private final long started;

    StarterPool(EmbeddedDatabase database, String... settings) {
        context = new SpringApplicationBuilder(Application.class)
                .properties(
                        "spring.config.name=none",
                        "spring.application.name=benchmark",
                        "spring.datasource.url=" + database.getJdbcUrl(),
                        "spring.datasource.username=" + database.getUsername(),
                        "spring.flyway.enabled=false",
                        "spring.main.web-application-type=none",
                        "spring.main.banner-mode=off",
                        "management.endpoints.web.exposure.include=poolsizing",
                        "logging.level.root=error")
                .properties(settings)
                .run();
        pool = context.getBean(DataSource.class);
        if (context.getBean(HikariDataSource.class).isRunning()) {
            throw new IllegalStateException("The pool has started before its load, so this is no cold start");
        }
        started = System.nanoTime();
    }

    <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    /** The size that the starter begins with: the formula's, within floor and ceiling. */
    int formulaSize() {
        JsonNode size = report().get("size");
        int raised = Math.max(size.get("formula").asInt(), size.get("floor").asInt());
        return Math.min(raised, size.get("ceiling").asInt());
    }

    @Override
    public void serve(Workload workload) throws SQLException, InterruptedException {
        workload.run(pool);
    }

    @Override
    public String state() {
        return "size " + report().get("size");
    }

    @Override
    public List<String> explanation() {
        JsonNode report = report();
        Stream<String> decisions = report.path("decisions")
                .valueStream()
                .map(decision -> "%s %s %s -> %s: %s"
                        .formatted(
                                decision.path("time").asString(),
                                decision.path("of").asString("size"),
                                decision.path("from"),
                                decision.path("to"),
                                decision.path("reason").asString()));
        String summary = "%s, the starter's threads took %.2f%% of a core"
                .formatted(report.at("/verdict/code").asString(), 100 * ownCpuShare());
        return Stream.concat(Stream.of(summary), decisions).toList();
    }

    /** Tuning, probes and diagnosis together, since the start and for all starters in this JVM. */
    private double ownCpuShare() {
        long nanos = Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("poolsizing-"))
                .mapToLong(thread -> ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId()))
                .sum();
        return (double) nanos / (System.nanoTime() - started);
    }

    @Override
    public void close() {
        context.close();
    }

    private JsonNode report() {
        return JsonMapper.shared()
                .valueToTree(bean(PoolSizingEndpoint.class).pools())
                .at("/pools/dataSource");
    }
}
