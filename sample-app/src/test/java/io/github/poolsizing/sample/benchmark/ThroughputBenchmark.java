package io.github.poolsizing.sample.benchmark;

import io.github.poolsizing.sample.Workload;
import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.springframework.boot.logging.LogLevel;
import org.springframework.boot.logging.LoggingSystem;

/** Compares the starter with fixed sizes and with its peers. See docs/benchmarks.md. */
public final class ThroughputBenchmark {

    private ThroughputBenchmark() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Options options = Options.parse(arguments);
        LoggingSystem.get(ThroughputBenchmark.class.getClassLoader()).setLogLevel(null, LogLevel.ERROR);
        try (Testbed testbed = new Testbed(options.revealCores())) {
            Progress.heading(testbed.describe());
            System.out.println(options);
            Map<Workload, Sweep> sweeps = new EnumMap<>(Workload.class);
            for (Workload workload : Workload.values()) {
                var traffic = new ClosedTraffic(workload, options.threads());
                sweeps.put(
                        workload,
                        new Sweep(
                                testbed,
                                traffic,
                                options.fixedWindow(),
                                options.sizes(),
                                size -> new FixedPool(testbed, size)));
            }
            warmUpTheJvm(testbed, options);
            for (Options.Scenario scenario : options.scenarios()) {
                switch (scenario) {
                    case STEADY -> new SteadyScenario(testbed, options, sweeps).run();
                    case SWITCH -> new SwitchScenario(testbed, options, sweeps).run();
                    case BURST -> new BurstScenario(testbed, options).run();
                    case FLEET -> new FleetScenario(testbed, options).run();
                }
            }
        }
    }

    /** Otherwise the first trials would share their core with the compiler. */
    private static void warmUpTheJvm(Testbed testbed, Options options) throws InterruptedException {
        try (Pool pool = new FixedPool(testbed, 5)) {
            for (Workload workload : List.of(Workload.HOT_ROWS, Workload.MIXED)) {
                new ClosedTraffic(workload, options.threads())
                        .run(pool, options.fixedWindow().multipliedBy(2));
            }
        }
    }
}
