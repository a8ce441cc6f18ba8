package io.github.poolsizing.sample.benchmark;

import io.github.poolsizing.sample.Workload;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Hot rows change to long holds and back. Each time, the last fifth before the mark is measured. */
final class SwitchScenario {

    private final Testbed testbed;
    private final Options options;
    private final Map<Workload, Sweep> sweeps;
    private final Map<String, List<Double>> ratios = new LinkedHashMap<>();

    SwitchScenario(Testbed testbed, Options options, Map<Workload, Sweep> sweeps) {
        this.testbed = testbed;
        this.options = options;
        this.sweeps = sweeps;
    }

    void run() throws IOException, InterruptedException {
        Progress.heading("switch");
        try (Pool bestHot = openBest(Workload.HOT_ROWS);
                Pool bestLong = openBest(Workload.LONG_HOLD)) {
            for (int round = 1; round <= options.rounds(); round++) {
                for (Contender contender : options.contendersOr(Contender.STARTER)) {
                    testbed.freshData();
                    try (Pool pool = contender.open(testbed)) {
                        change(
                                contender,
                                pool,
                                Workload.HOT_ROWS,
                                options.warmup(contender),
                                Workload.LONG_HOLD,
                                bestLong);
                        // The pause for the fixed pool is followed by more of the old load, so the change comes under
                        // load.
                        change(
                                contender,
                                pool,
                                Workload.LONG_HOLD,
                                window().multipliedBy(2),
                                Workload.HOT_ROWS,
                                bestHot);
                        Progress.explain(pool);
                    }
                }
            }
        }
        Table table = new Table(
                "Up to " + options.switchMark().toSeconds() + " s after a switch, median of " + options.rounds()
                        + " rounds",
                "Switch",
                "Throughput / best fixed (at least 0.9)");
        ratios.forEach((name, all) -> table.row(name, Table.atLeast(0.9, Figures.median(all, ratio -> ratio))));
        Table.write("switch", List.of(table));
    }

    private void change(Contender contender, Pool pool, Workload from, Duration fromTime, Workload to, Pool best)
            throws InterruptedException {
        ClosedTraffic traffic = new ClosedTraffic(to, options.threads());
        Figures figures =
                traffic.runAfter(pool, from, fromTime, options.switchMark().minus(window()), window());
        int size = pool.size();
        Figures fixed = traffic.run(best, window());
        double ratio = figures.throughput() / fixed.throughput();
        String name = contender + ", " + from + " to " + to;
        ratios.computeIfAbsent(name, key -> new ArrayList<>()).add(ratio);
        Progress.trial(
                name,
                "%s, size %d | fixed %d: %s | throughput x%.2f".formatted(figures, size, best.size(), fixed, ratio));
    }

    private Duration window() {
        return options.switchMark().dividedBy(5);
    }

    private Pool openBest(Workload workload) throws InterruptedException {
        Sweep sweep = sweeps.get(workload);
        if (!sweep.hasRun()) {
            sweep.runRound();
        }
        return sweep.openBest();
    }
}
