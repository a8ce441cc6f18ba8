package io.github.poolsizing.sample.benchmark;

import io.github.poolsizing.sample.Workload;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Light traffic with bursts, beside HikariCP's default size. */
final class BurstScenario {

    private record Trial(Comparison comparison, long connectionsOpened) {}

    private final Testbed testbed;
    private final Options options;

    BurstScenario(Testbed testbed, Options options) {
        this.testbed = testbed;
        this.options = options;
    }

    void run() throws IOException, InterruptedException {
        Table table = new Table(
                "Bursts, median of " + options.rounds() + " rounds",
                "Workload",
                "Contender",
                "Size",
                "p99 ms",
                "p99 / fixed 10 (at most 1.2)",
                "Timeouts in all (none)",
                "Connections opened in all (none)");
        for (Workload workload : options.workloadsOr(Workload.MIXED)) {
            measure(workload)
                    .forEach((contender, all) -> table.row(
                            workload,
                            contender,
                            Figures.median(all, trial -> trial.comparison().size()),
                            Figures.median(
                                    all, trial -> trial.comparison().contender().p99Millis()),
                            Table.atMost(
                                    1.2,
                                    Figures.median(
                                            all, trial -> trial.comparison().p99Ratio())),
                            Table.atMost(
                                    0,
                                    all.stream()
                                            .mapToLong(trial -> trial.comparison()
                                                    .contender()
                                                    .failures())
                                            .sum()),
                            Table.atMost(
                                    0,
                                    all.stream()
                                            .mapToLong(Trial::connectionsOpened)
                                            .sum())));
        }
        Table.write("burst", List.of(table));
    }

    private Map<Contender, List<Trial>> measure(Workload workload) throws InterruptedException {
        Map<Contender, List<Trial>> trials = new EnumMap<>(Contender.class);
        try (Pool fixed = new FixedPool(testbed, 10)) {
            for (int round = 1; round <= options.rounds(); round++) {
                Progress.heading("burst, round " + round + ", " + workload);
                testbed.freshData();
                Figures capacity = new ClosedTraffic(workload, options.threads()).run(fixed, options.fixedWindow());
                Progress.trial("capacity of fixed 10", capacity);
                Traffic traffic = new BurstTraffic(workload, options.threads(), capacity.throughput());
                for (Contender contender : options.contendersOr(Contender.STARTER)) {
                    trials.computeIfAbsent(contender, key -> new ArrayList<>()).add(trial(traffic, contender, fixed));
                }
            }
        }
        return trials;
    }

    private Trial trial(Traffic traffic, Contender contender, Pool fixed) throws InterruptedException {
        testbed.freshData();
        try (Pool pool = contender.open(testbed)) {
            Progress.trial(contender + " warming up", traffic.run(pool, options.warmup(contender)));
            long openedBefore = testbed.connectionsOpened();
            Figures figures = traffic.run(pool, options.burstWindow());
            long opened = testbed.connectionsOpened() - openedBefore;
            Comparison comparison = Comparison.of(figures, pool, fixed, traffic, options.burstWindow(), testbed);
            Progress.trial(contender.toString(), comparison + ", " + opened + " opened");
            Progress.explain(pool);
            return new Trial(comparison, opened);
        }
    }
}
