package io.github.poolsizing.sample.benchmark;

import io.github.poolsizing.sample.Workload;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** One unbroken load changes to another workload and back. A window soon after each change is measured. */
final class SwitchScenario {

    private static final double TARGET = 0.9;

    private record Trial(Comparison there, Comparison back) {}

    /** A workload with a fixed pool of its best size. */
    private record Side(Workload workload, int size, Reference reference) {

        Figures measure(Duration window) throws SQLException, InterruptedException {
            return reference.measure(workload, size, window);
        }
    }

    private final Testbed testbed;
    private final Options options;
    private final SweepCache sweeps;
    private final Table table;

    SwitchScenario(Testbed testbed, Options options, SweepCache sweeps) {
        this.testbed = testbed;
        this.options = options;
        this.sweeps = sweeps;
        String title = "Seconds %d to %d after a switch, beside the best fixed size"
                .formatted(
                        options.switchDelay().toSeconds(),
                        options.switchDelay().plus(options.switchWindow()).toSeconds());
        this.table = Comparison.table(title, TARGET, "Contender", "From", "To");
    }

    void run() throws IOException, SQLException, InterruptedException {
        for (Options.Pair pair : options.switches()) {
            try (Reference one = new Reference(testbed, 1, options.threads());
                    Reference other = new Reference(testbed, 1, options.threads())) {
                run(
                        new Side(pair.first(), sweeps.get(pair.first(), one).best(), one),
                        new Side(pair.second(), sweeps.get(pair.second(), other).best(), other));
            }
            Table.save("switch", List.of(table));
        }
        Table.write("switch", List.of(table));
    }

    private void run(Side first, Side second) throws SQLException, InterruptedException {
        if (first.size() + second.size() > Options.MOST_FIXED_CONNECTIONS) {
            Progress.trial(
                    first.workload() + ":" + second.workload(),
                    "skipped: the two best sizes leave the contender too few connections");
            return;
        }
        Map<Contender, List<Trial>> trials = new EnumMap<>(Contender.class);
        for (Contender contender : options.turnsOr(Contender.STARTER)) {
            trials.computeIfAbsent(contender, key -> new ArrayList<>()).add(compare(contender, first, second));
        }
        trials.forEach((contender, rounds) -> {
            Comparison.addRow(
                    table,
                    TARGET,
                    rounds.stream().map(Trial::there).toList(),
                    contender,
                    first.workload(),
                    second.workload());
            Comparison.addRow(
                    table,
                    TARGET,
                    rounds.stream().map(Trial::back).toList(),
                    contender,
                    second.workload(),
                    first.workload());
        });
    }

    private Trial compare(Contender contender, Side first, Side second) throws SQLException, InterruptedException {
        Duration each = options.fixedWindow();
        testbed.freshData();
        Figures firstBefore = first.measure(each);
        Figures secondBefore = second.measure(each);
        Observation there;
        Observation back;
        try (Pool pool = contender.open(testbed);
                ClosedTraffic traffic = new ClosedTraffic(pool, first.workload(), options.threads())) {
            Thread.sleep(options.warmup().toMillis());
            there = change(pool, traffic, second.workload());
            back = change(pool, traffic, first.workload());
            Progress.explain(pool, options);
        }
        Figures firstAfter = first.measure(each);
        Figures secondAfter = second.measure(each);
        Trial trial = new Trial(
                new Comparison(there, second.size(), secondBefore, secondAfter),
                new Comparison(back, first.size(), firstBefore, firstAfter));
        Progress.trial(first.workload() + " to " + second.workload() + " " + contender, trial.there());
        Progress.trial(second.workload() + " to " + first.workload() + " " + contender, trial.back());
        return trial;
    }

    private Observation change(Pool pool, ClosedTraffic traffic, Workload next) throws InterruptedException {
        traffic.changeTo(next);
        return Observation.take(testbed, pool, traffic, options.switchDelay(), options.switchWindow());
    }
}
