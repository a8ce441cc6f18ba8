package io.github.poolsizing.sample.benchmark;

import io.github.poolsizing.sample.Workload;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Four replicas of the starter beside four fixed pools of the best size. */
final class FleetScenario {

    static final int REPLICAS = 4;

    private static final double TARGET = 0.95;

    /** One run of the starters, beside the best fixed size of all and beside the best of 2 or more. */
    private record Trial(Comparison ofAll, Comparison aboveOne) {}

    private final Testbed testbed;
    private final Options options;

    FleetScenario(Testbed testbed, Options options) {
        this.testbed = testbed;
        this.options = options;
    }

    void run() throws IOException, SQLException, InterruptedException {
        Table ofAll = Comparison.table("Four replicas beside the best fixed size per replica", TARGET, "Workload");
        Table aboveOne = Comparison.table("The same beside the best fixed size of 2 or more", TARGET, "Workload");
        Map<Workload, Sweep> sweeps = new EnumMap<>(Workload.class);
        List<Table> tables = List.of();
        try (Reference reference = new Reference(testbed, REPLICAS, options.threads())) {
            for (Workload workload : options.workloads()) {
                Sweep sweep =
                        Sweep.run(testbed, reference, workload, options.fleetSizesFor(workload), options.sweepWindow());
                sweeps.put(workload, sweep);
                List<Trial> rounds = new ArrayList<>();
                while (rounds.size() < options.rounds()) {
                    rounds.add(compare(workload, reference, sweep.best(), sweep.bestAboveOne()));
                }
                Comparison.addRow(
                        ofAll, TARGET, rounds.stream().map(Trial::ofAll).toList(), workload);
                Comparison.addRow(
                        aboveOne, TARGET, rounds.stream().map(Trial::aboveOne).toList(), workload);
                tables = List.of(
                        ofAll, aboveOne, Sweep.table("Fixed sizes per replica, as a share of the best", sweeps));
                Table.save("fleet", tables);
            }
        }
        Table.write("fleet", tables);
    }

    private Trial compare(Workload workload, Reference reference, int best, int aboveOne)
            throws SQLException, InterruptedException {
        Duration each = options.fixedWindow();
        boolean same = best == aboveOne;
        testbed.freshData();
        Figures aboveOneBefore = reference.measure(workload, aboveOne, each);
        Figures bestBefore = same ? aboveOneBefore : reference.measure(workload, best, each);
        Observation observation;
        try (Pool fleet = new Fleet(Stream.generate(() -> Contender.STARTER.open(testbed))
                .limit(REPLICAS)
                .toList())) {
            observation = Observation.run(
                    testbed, fleet, workload, options.threads(), options.fleetWarmup(), options.fleetWindow());
            Progress.explain(fleet, options);
        }
        Figures bestAfter = reference.measure(workload, best, each);
        Figures aboveOneAfter = same ? bestAfter : reference.measure(workload, aboveOne, each);
        Trial trial = new Trial(
                new Comparison(observation, best, bestBefore, bestAfter),
                new Comparison(observation, aboveOne, aboveOneBefore, aboveOneAfter));
        Progress.trial(workload + " starter", (same ? "" : trial.ofAll().ratio() + ", ") + trial.aboveOne());
        return trial;
    }
}
