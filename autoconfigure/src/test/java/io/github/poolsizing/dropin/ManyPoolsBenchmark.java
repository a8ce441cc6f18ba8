package io.github.poolsizing.dropin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import io.github.poolsizing.autoconfigure.PoolRegistrar;
import io.github.poolsizing.fixture.App;
import io.github.poolsizing.fixture.Database;
import io.github.poolsizing.fixture.Postgres;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What the starter costs by the number of pools: {@code mvn -pl autoconfigure test -Dtest=ManyPoolsBenchmark}. */
class ManyPoolsBenchmark {

    private static final Duration WINDOW = Duration.ofSeconds(10);

    @Test
    void measure() throws InterruptedException {
        try (Postgres server = Postgres.start(Map.of("max_connections", "600"));
                Database database = server.newDatabase()) {
            measure(database, 100); // warms the JIT
            System.out.println("| Pools | Threads | Registering, ms | CPU, ms per second | Heap, kB |");
            for (int pools : new int[] {10, 100, 10, 100}) {
                System.out.println(measure(database, pools));
            }
        }
    }

    private static String measure(Database database, int count) throws InterruptedException {
        List<HikariDataSource> pools = new ArrayList<>();
        try (App app = App.start(database, "poolsizing.database.cores=1", "logging.level.io.github.poolsizing=warn")) {
            PoolRegistrar registrar = app.context().getBean(PoolRegistrar.class);
            long heap = heap();
            long start = System.nanoTime();
            for (int i = 0; i < count; i++) {
                HikariDataSource pool = new HikariDataSource();
                pool.setJdbcUrl(database.url());
                pool.setUsername(database.user());
                pool.setPassword(database.password());
                pools.add(registrar.register("tenant" + i, pool));
            }
            long registering = System.nanoTime() - start;
            pools.forEach(DropInFixture::query);
            await().atMost(Duration.ofMinutes(1)).until(() -> database.connections() >= 2 * count);
            long cpu = ownCpuNanos();
            Thread.sleep(WINDOW.toMillis());
            double cpuMillisPerSecond = (ownCpuNanos() - cpu) / 1e6 / WINDOW.toSeconds();
            int threads = DropInFixture.ownThreads().size();
            assertThat(threads).isLessThanOrEqualTo(5);
            return "| %d | %d | %.0f | %.1f | %d |"
                    .formatted(count, threads, registering / 1e6, cpuMillisPerSecond, (heap() - heap) / 1000);
        } finally {
            pools.forEach(HikariDataSource::close);
        }
    }

    private static long ownCpuNanos() {
        return DropInFixture.ownThreads().stream()
                .mapToLong(thread -> ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId()))
                .sum();
    }

    private static long heap() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
