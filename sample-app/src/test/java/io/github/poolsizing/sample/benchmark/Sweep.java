package io.github.poolsizing.sample.benchmark;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.IntFunction;

/** Fixed sizes on one workload, as the medians of the rounds run so far. */
final class Sweep {

    private final Testbed testbed;
    private final ClosedTraffic traffic;
    private final Duration window;
    private final IntFunction<Pool> open;
    private final Map<Integer, List<Figures>> rounds = new TreeMap<>();
    private final Random order = new Random(1);

    Sweep(Testbed testbed, ClosedTraffic traffic, Duration window, List<Integer> sizes, IntFunction<Pool> open) {
        this.testbed = testbed;
        this.traffic = traffic;
        this.window = window;
        this.open = open;
        sizes.forEach(size -> rounds.put(size, new ArrayList<>()));
    }

    void runRound() throws InterruptedException {
        // Shuffled, so that a drift in the machine's speed does not look like a slope.
        List<Integer> sizes = new ArrayList<>(rounds.keySet());
        Collections.shuffle(sizes, order);
        for (int size : sizes) {
            testbed.freshData();
            try (Pool pool = open.apply(size)) {
                Figures figures = traffic.run(pool, window);
                rounds.get(size).add(figures);
                Progress.trial(traffic.workload() + " fixed " + pool.size(), figures);
            }
        }
    }

    boolean hasRun() {
        return rounds.values().stream().noneMatch(List::isEmpty);
    }

    List<Integer> sizes() {
        return List.copyOf(rounds.keySet());
    }

    double throughput(int size) {
        return Figures.median(rounds.get(size), Figures::throughput);
    }

    double p99Millis(int size) {
        return Figures.median(rounds.get(size), Figures::p99Millis);
    }

    double share(int size) {
        return throughput(size) / throughput(best());
    }

    int best() {
        return Collections.max(sizes(), Comparator.comparingDouble(this::throughput));
    }

    Pool openBest() {
        return open.apply(best());
    }

    int smallestNearBest() {
        return sizes().stream().filter(size -> share(size) >= 0.95).findFirst().orElseThrow();
    }
}
