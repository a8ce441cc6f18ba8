package io.github.poolsizing.sample.benchmark.cost;

import com.sun.management.ThreadMXBean;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import javax.sql.DataSource;
import org.awaitility.Awaitility;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;

/** One side of the comparison. It reads a case and a duration from each line of its input, and answers with the cost. */
final class CostApplication {

    static final String REPLY = "cost: ";

    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    @EnableAutoConfiguration
    static class Application {}

    /** The checksum keeps the compiler from dropping an operation's work. */
    private record Work(long operations, long bytes, long checksum) {}

    private final String url;
    private final String user;
    private final boolean starter;
    private final Map<Integer, Operations> byPoolSize = new HashMap<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private volatile boolean running;

    private CostApplication(String url, String user, boolean starter) {
        this.url = url;
        this.user = user;
        this.starter = starter;
    }

    public static void main(String[] arguments) {
        var application = new CostApplication(arguments[0], arguments[1], Boolean.parseBoolean(arguments[2]));
        try (var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8))) {
            String line;
            while ((line = requests.readLine()) != null) {
                String[] words = line.split(" ");
                Case next = Case.ALL.get(Integer.parseInt(words[0]));
                Cost cost =
                        next.isStartUp() ? application.startUp(next) : application.run(next, Duration.parse(words[1]));
                System.out.println(REPLY + cost.nanos() + " " + cost.bytes());
            }
        } catch (Throwable e) {
            e.printStackTrace();
            System.exit(1);
        }
        System.exit(0);
    }

    /** From the start of the JVM to the first answer, with no settings. The bytes are the main thread's. */
    private Cost startUp(Case measured) throws Exception {
        new Operations(start().getBean(DataSource.class)).of(measured).run();
        return new Cost(
                ManagementFactory.getRuntimeMXBean().getUptime() * 1e6, THREADS.getCurrentThreadAllocatedBytes());
    }

    private Cost run(Case measured, Duration turn) throws Exception {
        Operations.Operation operation =
                byPoolSize.computeIfAbsent(measured.poolSize(), this::startFull).of(measured);
        CyclicBarrier ready = new CyclicBarrier(measured.threads() + 1);
        List<Future<Work>> workers = new ArrayList<>();
        running = true;
        for (int i = 0; i < measured.threads(); i++) {
            workers.add(threads.submit(() -> {
                ready.await();
                return repeat(operation);
            }));
        }
        // Read before the workers start, because they may keep this thread from a core.
        long start = System.nanoTime();
        ready.await();
        Thread.sleep(turn.toMillis());
        running = false;
        double operations = 0;
        double bytes = 0;
        for (Future<Work> worker : workers) {
            operations += worker.get().operations();
            bytes += worker.get().bytes();
        }
        return new Cost((System.nanoTime() - start) * measured.threads() / operations, bytes / operations);
    }

    private Work repeat(Operations.Operation operation) throws Exception {
        long before = THREADS.getCurrentThreadAllocatedBytes();
        long operations = 0;
        long checksum = 0;
        do {
            checksum += operation.run();
            operations++;
        } while (running);
        return new Work(operations, THREADS.getCurrentThreadAllocatedBytes() - before, checksum);
    }

    /** Bounds hold the size while the starter stays in its default mode, with all that it measures there. */
    private Operations startFull(int size) {
        ApplicationContext context = starter
                ? start("poolsizing.min-size=" + size, "poolsizing.max-size=" + size)
                : start("spring.datasource.hikari.maximum-pool-size=" + size);
        DataSource pool = context.getBean(DataSource.class);
        new JdbcTemplate(pool).execute("select 1");
        // Reading the meter also proves that Micrometer is attached.
        MeterRegistry meters = context.getBean(MeterRegistry.class);
        Awaitility.await()
                .atMost(Duration.ofMinutes(1))
                .until(() -> meters.get("hikaricp.connections").gauge().value() >= size);
        return new Operations(pool);
    }

    private ApplicationContext start(String... settings) {
        return new SpringApplicationBuilder(Application.class)
                .properties(
                        "poolsizing.enabled=" + starter,
                        "spring.config.name=none",
                        "spring.application.name=cost-" + starter + "-" + byPoolSize.size(),
                        "spring.datasource.url=" + url,
                        "spring.datasource.username=" + user,
                        "spring.flyway.enabled=false",
                        "spring.main.web-application-type=none",
                        "spring.main.banner-mode=off",
                        "management.prometheus.metrics.export.enabled=false",
                        "logging.level.root=error")
                .properties(settings)
                .run();
    }
}
