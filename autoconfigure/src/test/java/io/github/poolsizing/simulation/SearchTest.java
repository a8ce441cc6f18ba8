package io.github.poolsizing.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.LongToDoubleFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** One replica finds the size that a sweep finds. Each figure is the median of five seeds, beside the same noise. */
class SearchTest {

    static Stream<Load> benchmarked() {
        return Stream.of(Load.CPU_BOUND, Load.HOT_ROWS, Load.CHATTY, Load.LONG_HOLD, Load.MIX);
    }

    static Stream<Load> all() {
        return Stream.concat(
                benchmarked(),
                Stream.of(
                        Load.of("0.2 ms on 2 cores", 2, 0.0002, 0.00005),
                        Load.of("8 ms on 8 cores", 8, 0.004, 0.004),
                        Load.of("50 ms", 4, 0.02, 0.03),
                        Load.of("300 ms", 4, 0.05, 0.25),
                        Load.of("5 s", 8, 1, 4),
                        Load.of("one in a hundred takes 1 s", 4, 0.002, 0.001).withSlow(0.01, 1)));
    }

    @ParameterizedTest
    @MethodSource("all")
    void reachesTheBestFixedSizeWithFewConnections(Load load) {
        Sweep sweep = Sweep.of(load);
        // Holds of seconds take minutes to measure.
        double period = Math.max(30, 150 * (load.work() + load.outside() + load.slow()));
        double[] open = new double[5];
        double share = median(seed -> {
            World ours = warmed(seed, load, Replica.Setup.ALONE, period);
            double throughput = ours.run(period / 2);
            open[(int) seed] = ours.replicas.get(0).open;
            return throughput
                    / warmed(seed, load, Replica.Setup.fixed(sweep.bestSize()), period)
                            .run(period / 2);
        });
        assertThat(share).isGreaterThanOrEqualTo(0.95);
        assertThat(median(seed -> open[(int) seed])).isLessThanOrEqualTo(1.5 * sweep.smallestWithin(0.95) + 2);
    }

    @Test
    void aColdStartUnderLoadReachesTheDefaultAfterOneTrial() {
        assertThat(median(seed ->
                        warmed(seed, Load.LONG_HOLD, Replica.Setup.ALONE, 3).totalSize()))
                .isGreaterThanOrEqualTo(10);
    }

    @Test
    void slowConnectsOnlyDelayIt() {
        Replica.Setup slow = new Replica.Setup(2, 2, 88, true, 0.5, true);
        Replica.Setup best = Replica.Setup.fixed(Sweep.of(Load.LONG_HOLD).bestSize());
        assertThat(median(seed -> warmed(seed, Load.LONG_HOLD, slow, 60).run(10)
                        / warmed(seed, Load.LONG_HOLD, best, 60).run(10)))
                .isGreaterThanOrEqualTo(0.95);
    }

    @Test
    void followsAChangeOfWorkloadWithinFifteenSeconds() {
        for (List<Load> change :
                List.of(List.of(Load.HOT_ROWS, Load.LONG_HOLD), List.of(Load.LONG_HOLD, Load.HOT_ROWS))) {
            Replica.Setup best = Replica.Setup.fixed(Sweep.of(change.get(1)).bestSize());
            double share = median(seed -> {
                World ours = warmed(seed, change.get(0), Replica.Setup.ALONE, 30);
                ours.load = change.get(1);
                ours.run(13);
                return ours.run(2) / warmed(seed, change.get(1), best, 43).run(2);
            });
            assertThat(share).as("%s", change).isGreaterThanOrEqualTo(0.9);
        }
    }

    @ParameterizedTest
    @MethodSource("benchmarked")
    void absorbsBurstsLikeTheDefaultAndWithoutChurn(Load load) {
        Sweep sweep = Sweep.of(load);
        assertBurstsAbsorbed(load, sweep.throughput().get(sweep.bestSize()), Replica.Setup.ALONE);
    }

    @Test
    void growsForBurstsThatAreOverBeforeATrialCouldBegin() {
        assertBurstsAbsorbed(Load.of("roomy", 8, 0.001, 0.009), 600, new Replica.Setup(2, 6, 88, true, 0.04, true));
    }

    private static void assertBurstsAbsorbed(Load load, double capacity, Replica.Setup setup) {
        double[] opened = new double[5];
        double ratio = median(seed -> {
            World ours = bursty(seed, load, setup, capacity);
            int before = ours.replicas.get(0).opened;
            double p99 = p99(ours);
            opened[(int) seed] = ours.replicas.get(0).opened - before;
            return p99 / p99(bursty(seed, load, Replica.Setup.fixed(10), capacity));
        });
        assertThat(ratio).isLessThanOrEqualTo(1.2);
        assertThat(median(seed -> opened[(int) seed])).isLessThanOrEqualTo(1);
    }

    private static World bursty(long seed, Load load, Replica.Setup setup, double capacity) {
        World world = new World(seed, load);
        world.add(setup).arrivals(time -> capacity * (time % 3 < 0.3 ? 1.5 : 0.5));
        world.run(30);
        return world;
    }

    private static double p99(World world) {
        Replica replica = world.replicas.get(0);
        replica.recordLatencies = true;
        world.run(30);
        return replica.latencies.stream().sorted().toList().get(replica.latencies.size() * 99 / 100);
    }

    static World warmed(long seed, Load load, Replica.Setup setup, double seconds) {
        World world = new World(seed, load);
        world.add(setup).callers(200);
        world.run(seconds);
        return world;
    }

    private static double median(LongToDoubleFunction bySeed) {
        return LongStream.range(0, 5).mapToDouble(bySeed).sorted().toArray()[2];
    }
}
