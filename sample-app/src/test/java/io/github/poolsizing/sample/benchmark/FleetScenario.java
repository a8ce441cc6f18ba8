package io.github.poolsizing.sample.benchmark;

import io.github.poolsizing.sample.Workload;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Four replicas of the starter in one long, unbroken run. The rounds beside the best fixed size follow at its end. */
final class FleetScenario {

    private static final int SIZE_SAMPLES = 30;

    private final Testbed testbed;
    private final Options options;
    private final Table table = new Table(
            "Four replicas",
            "Workload",
            "Best fixed total",
            "Throughput / best fixed (at least 0.95)",
            "Total size, first third",
            "Last third (at most 10% and 1 more)",
            "Total size over time");

    FleetScenario(Testbed testbed, Options options) {
        this.testbed = testbed;
        this.options = options;
    }

    void run() throws IOException, InterruptedException {
        for (Workload workload : options.workloadsOr(Workload.HOT_ROWS, Workload.CPU_BOUND)) {
            Progress.heading("fleet, " + workload);
            ClosedTraffic traffic = new ClosedTraffic(workload, options.threads());
            Sweep sweep = new Sweep(
                    testbed,
                    traffic,
                    options.fixedWindow(),
                    options.fleetSizes(),
                    size -> new Fleet(() -> new FixedPool(testbed, size)));
            for (int round = 1; round <= options.rounds(); round++) {
                sweep.runRound();
            }
            testbed.freshData();
            try (Pool fixed = sweep.openBest();
                    Pool fleet = new Fleet(() -> Contender.STARTER.open(testbed))) {
                follow(traffic, fleet, fixed);
                Progress.explain(fleet);
            }
            Table.write("fleet", List.of(table));
        }
    }

    private void follow(ClosedTraffic traffic, Pool fleet, Pool fixed) throws InterruptedException {
        List<Integer> sizes = new CopyOnWriteArrayList<>();
        ScheduledExecutorService sampler = Executors.newSingleThreadScheduledExecutor();
        Figures figures;
        try {
            sampler.scheduleAtFixedRate(
                    () -> {
                        sizes.add(fleet.size());
                        Progress.trial("total size", sizes.get(sizes.size() - 1));
                    },
                    options.warmup().toNanos(),
                    options.fleetDuration().minus(options.warmup()).toNanos() / SIZE_SAMPLES,
                    TimeUnit.NANOSECONDS);
            figures = traffic.runAfter(fleet, options.fleetDuration(), options.window());
        } finally {
            sampler.shutdownNow();
        }
        List<Comparison> rounds = new ArrayList<>();
        for (int round = 0; round < options.rounds(); round++) {
            if (round > 0) {
                figures = traffic.run(fleet, options.window());
            }
            rounds.add(Comparison.of(figures, fleet, fixed, traffic, options.window(), testbed));
            Progress.trial(traffic.workload() + " starter", rounds.get(round));
        }
        addRow(traffic.workload(), rounds, List.copyOf(sizes));
    }

    private void addRow(Workload workload, List<Comparison> rounds, List<Integer> sizes) {
        int third = Math.max(1, sizes.size() / 3);
        double first = Figures.median(sizes.subList(0, third), size -> size);
        double last = Figures.median(sizes.subList(sizes.size() - third, sizes.size()), size -> size);
        table.row(
                workload,
                rounds.get(0).fixedSize(),
                Table.atLeast(0.95, Figures.median(rounds, Comparison::throughputRatio)),
                first,
                Table.atMost(first * 1.1 + 1, last),
                sizes);
    }
}
