package io.github.poolsizing.sample.benchmark;

import io.github.poolsizing.sample.Workload;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;

/** Each contender beside the best fixed size, on workloads that do not change. */
final class SteadyScenario {

    private final Testbed testbed;
    private final Options options;
    private final SweepCache sweeps;
    private final SteadyResults results = new SteadyResults();

    SteadyScenario(Testbed testbed, Options options, SweepCache sweeps) {
        this.testbed = testbed;
        this.options = options;
        this.sweeps = sweeps;
    }

    void run() throws IOException, SQLException, InterruptedException {
        try (Reference reference = new Reference(testbed, 1, options.threads())) {
            for (Workload workload : options.workloads()) {
                Sweep sweep = sweeps.get(workload, reference);
                results.add(workload, sweep);
                for (Contender contender : options.turnsOr(Contender.values())) {
                    results.add(workload, contender, compare(workload, contender, reference, sweep.best()));
                }
                Table.save("steady", results.tables());
            }
        }
        Table.write("steady", results.tables());
        results.drawChart();
    }

    private Comparison compare(Workload workload, Contender contender, Reference reference, int best)
            throws SQLException, InterruptedException {
        Duration each = options.fixedWindow();
        testbed.freshData();
        Figures before = reference.measure(workload, best, each);
        Observation observation;
        try (Pool pool = contender.open(testbed)) {
            observation =
                    Observation.run(testbed, pool, workload, options.threads(), options.warmup(), options.window());
            if (pool instanceof StarterPool starter) {
                results.formulaSize(starter.formulaSize());
            }
            Progress.explain(pool, options);
        }
        Comparison comparison = new Comparison(observation, best, before, reference.measure(workload, best, each));
        Progress.trial(workload + " " + contender, comparison);
        return comparison;
    }
}
