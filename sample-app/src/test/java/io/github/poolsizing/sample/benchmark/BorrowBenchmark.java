package io.github.poolsizing.sample.benchmark;

import io.github.poolsizing.sample.EmbeddedDatabase;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;
import org.awaitility.Awaitility;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Threads;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.options.CommandLineOptions;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.springframework.boot.logging.LogLevel;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.jdbc.core.JdbcTemplate;

/** The cost of a borrow and its return, with the starter off and on. See docs/benchmarks.md. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Fork(1)
@Warmup(iterations = 5, time = 1)
@Measurement(iterations = 8, time = 1)
public class BorrowBenchmark {

    @Param({"32", "10"})
    public int size;

    @Param({"false", "true"})
    public boolean starter;

    private EmbeddedDatabase database;
    private StarterPool application;
    private DataSource pool;

    public static void main(String[] arguments) throws Exception {
        var options = new OptionsBuilder()
                .parent(new CommandLineOptions(arguments))
                .include(BorrowBenchmark.class.getName())
                .addProfiler(GCProfiler.class)
                .shouldFailOnError(true)
                .build();
        BorrowResults.write(new Runner(options).run());
    }

    @Setup
    public void start() throws IOException {
        LoggingSystem.get(getClass().getClassLoader()).setLogLevel(null, LogLevel.ERROR);
        database = new EmbeddedDatabase(200);
        // Bounds hold the size while the starter stays in its default mode, with all that it measures there.
        application = starter
                ? new StarterPool(database, "poolsizing.min-size=" + size, "poolsizing.max-size=" + size)
                : new StarterPool(
                        database, "poolsizing.enabled=false", "spring.datasource.hikari.maximum-pool-size=" + size);
        pool = application.bean(DataSource.class);
        new JdbcTemplate(pool).execute("select 1");
        // Reading the meter also proves that Micrometer is attached.
        MeterRegistry meters = application.bean(MeterRegistry.class);
        Awaitility.await()
                .atMost(Duration.ofMinutes(1))
                .until(() -> meters.get("hikaricp.connections").gauge().value() == size);
    }

    @TearDown
    public void stop() throws IOException {
        application.close();
        database.close();
    }

    @Benchmark
    @Threads(1)
    public void alone() throws SQLException {
        pool.getConnection().close();
    }

    @Benchmark
    @Threads(16)
    public void together() throws SQLException {
        pool.getConnection().close();
    }
}
