package io.github.poolsizing.sample.benchmark;

import io.github.poolsizing.sample.Workload;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;

/** Each contender beside the best fixed size, on workloads that do not change. */
final class SteadyScenario {

    private final Testbed testbed;
    private final Options options;
    private final Map<Workload, Sweep> sweeps;
    private final SteadyResults results;

    SteadyScenario(Testbed testbed, Options options, Map<Workload, Sweep> sweeps) {
        this.testbed = testbed;
        this.options = options;
        this.sweeps = sweeps;
        this.results = new SteadyResults(sweeps);
    }

    void run() throws IOException, InterruptedException {
        for (int round = 1; round <= options.rounds(); round++) {
            for (Workload workload : options.workloadsOr(Workload.values())) {
                Progress.heading("steady, round " + round + ", " + workload);
                sweeps.get(workload).runRound();
                try (Pool fixed = sweeps.get(workload).openBest()) {
                    for (Contender contender : options.contendersOr(Contender.values())) {
                        trial(workload, contender, fixed);
                    }
                }
            }
            results.write(round);
        }
    }

    private void trial(Workload workload, Contender contender, Pool fixed) throws InterruptedException {
        ClosedTraffic traffic = new ClosedTraffic(workload, options.threads());
        testbed.freshData();
        try (Pool pool = contender.open(testbed)) {
            Duration window = options.window(contender);
            Figures figures = traffic.runAfter(pool, options.warmup(contender), window);
            Comparison comparison = Comparison.of(figures, pool, fixed, traffic, window, testbed);
            results.add(workload, contender, comparison);
            if (pool instanceof StarterPool starter) {
                results.formulaSize(starter.formulaSize());
            }
            Progress.trial(workload + " " + contender, comparison);
            Progress.explain(pool);
        }
    }
}
