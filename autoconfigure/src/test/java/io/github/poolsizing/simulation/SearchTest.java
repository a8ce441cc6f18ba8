package io.github.poolsizing.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.LongToDoubleFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One replica matches the size that a sweep finds. Each figure is the median of five seeds, beside the same noise. */
@Tag("long")
class SearchTest {

    static Stream<Load> benchmarked() {
        return Stream.of(
                Load.CPU_BOUND, Load.HOT_ROWS, Load.CHATTY, Load.LONG_HOLD, Load.MIX, Load.FAR, Load.LOCK_HOLD);
    }

    static Stream<Load> all() {
        return Stream.concat(
                benchmarked(),
                Stream.of(
                        Load.of("0.2 ms on 2 cores", 2, 0.0002, 0.00005),
                        Load.of("8 ms on 8 cores", 8, 0.004, 0.004),
                        Load.of("50 ms", 4, 0.02, 0.03),
                        Load.of("300 ms", 4, 0.05, 0.25),
                        Load.of("200 ms of waiting in SQL", 4, 0.002, 0).withNetwork(0.2),
                        Load.of("5 s", 8, 1, 4),
                        Load.of("one in a hundred takes 1 s", 4, 0.002, 0.001).withSlow(0.01, 1)));
    }

    @ParameterizedTest
    @MethodSource("all")
    void reachesTheBestFixedSize(Load load) {
        Replica.Setup best = Replica.Setup.fixed(Sweep.of(load).bestSize());
        // Holds of seconds take minutes to measure.
        double period = Math.max(load.meanHold() < 0.005 ? 10 : 30, 150 * (load.meanHold() + load.slow()));

        assertThat(median(
                        seed -> warmed(seed, load, Replica.Setup.ALONE, period).run(period)
                                / warmed(seed, load, best, period).run(period)))
                .isGreaterThanOrEqualTo(0.95);
    }

    @ParameterizedTest
    @MethodSource("all")
    void keepsUpWithAPlainPoolAfterTheFirstSecond(Load load) {
        double window = Math.max(4, 20 * load.meanHold());

        assertThat(median(seed -> warmed(seed, load, Replica.Setup.ALONE, 1).run(window)
                        / warmed(seed, load, Replica.Setup.fixed(10), 1).run(window)))
                .isGreaterThanOrEqualTo(0.95);
    }

    @Test
    void aFormulaFarAboveTheBestIsLeftWithinSeconds() {
        Replica.Setup large = Replica.Setup.alone(32);

        assertThat(median(seed -> warmed(seed, Load.HOT_ROWS, large, 4).run(4)
                        / warmed(seed, Load.HOT_ROWS, Replica.Setup.fixed(2), 4).run(4)))
                .isGreaterThanOrEqualTo(0.9);
    }

    @Test
    void slowConnectsOnlyDelayIt() {
        Replica.Setup slow = new Replica.Setup(2, 88, true, 0.5, true);
        Replica.Setup best = Replica.Setup.fixed(Sweep.of(Load.LONG_HOLD).bestSize());

        assertThat(median(seed -> warmed(seed, Load.LONG_HOLD, slow, 50).run(10)
                        / warmed(seed, Load.LONG_HOLD, best, 50).run(10)))
                .isGreaterThanOrEqualTo(0.95);
    }

    static Stream<List<Load>> changes() {
        return Stream.of(
                        List.of(Load.HOT_ROWS, Load.LONG_HOLD),
                        List.of(Load.CPU_BOUND, Load.LOCK_HOLD),
                        List.of(Load.HOT_ROWS, Load.FAR))
                .flatMap(pair -> Stream.of(pair, List.of(pair.get(1), pair.get(0))));
    }

    static Stream<Arguments> changesAtEachFormula() {
        return changes().flatMap(change -> Stream.of(2, 8).map(formula -> Arguments.of(change, formula)));
    }

    @ParameterizedTest
    @MethodSource("changesAtEachFormula")
    void followsAChangeOfWorkloadWithinFourSeconds(List<Load> change, int formula) {
        Replica.Setup best = Replica.Setup.fixed(Sweep.of(change.get(1)).bestSize());

        assertThat(median(seed -> {
                    World ours = warmed(seed, change.get(0), Replica.Setup.alone(formula), 15);
                    ours.load = change.get(1);
                    ours.run(4);
                    return ours.run(4) / warmed(seed, change.get(1), best, 19).run(4);
                }))
                .isGreaterThanOrEqualTo(0.9);
    }

    @ParameterizedTest
    @MethodSource("benchmarked")
    void absorbsBurstsLikeAPlainPool(Load load) {
        double capacity = Sweep.of(load).throughput().get(10);

        assertThat(median(seed -> bursty(seed, load, Replica.Setup.ALONE, capacity)
                                .p99(20)
                        / bursty(seed, load, Replica.Setup.fixed(10), capacity).p99(20)))
                .isLessThanOrEqualTo(1.2);
    }

    /** The need rises from 1.2 connections in SQL to 24. */
    @Test
    void keepsUpWhenStatementsGrowTwentyTimesAsLong() {
        assertThat(median(seed -> slowingDown(seed, Replica.Setup.ALONE).p99(20)
                        / slowingDown(seed, Replica.Setup.fixed(40)).p99(20)))
                .isLessThanOrEqualTo(2);
    }

    /** A formula above the baseline is first cut, which takes some of the time that a small one spends on a trial. */
    @ParameterizedTest
    @ValueSource(ints = {12, 16, 20, 24})
    void aFormulaThatIsStillTooSmallDelaysThatOnlyALittle(int formula) {
        assertThat(median(
                        seed -> slowingDown(seed, Replica.Setup.alone(formula)).p99(20)
                                / slowingDown(seed, Replica.Setup.ALONE).p99(20)))
                .isLessThanOrEqualTo(1.5);
    }

    /** Under the suspension, the second load has the first one's throughput and holds. */
    @Test
    void aSuspensionEndsThoughTheNextLoadLooksTheSame() {
        assertThat(median(seed -> {
                    World ours = warmed(seed, NewLoadTest.hotRows(0.002), Replica.Setup.ALONE, 7);
                    assertThat(ours.replicas.get(0).suspended()).isTrue();
                    ours.load = NewLoadTest.far(ours.replicas.get(0).target().limit() / ours.run(1));
                    ours.run(4);
                    return ours.run(4)
                            / warmed(seed, ours.load, Replica.Setup.fixed(10), 1)
                                    .run(4);
                }))
                .isGreaterThanOrEqualTo(0.95);
    }

    /** The formula gives these rows about 0.75 of a plain pool's throughput, and a suspension over twice as much. */
    @Test
    void hotRowsUnderARaisedLimitAreNotLeftAtTheFormula() {
        assertThat(overPlainAfter(NewLoadTest.far(0.015), NewLoadTest.hotRows(0.0035), 24))
                .isGreaterThanOrEqualTo(1.6);
    }

    /** At the raised limit these loads differ by little, and the long trials of the first are still under way. */
    @Test
    void aChangeOfLoadDuringATrialIsNoticed() {
        Load rowLocks = new Load("row locks", 4, 0.04, 0.0002, 0.2, 0.0234, 0, 0, 1, 0, 13);

        assertThat(overPlainAfter(rowLocks, NewLoadTest.hotRows(0.0005), 8)).isGreaterThanOrEqualTo(0.95);
    }

    /** Throughput in seconds 4 to 8 after a change, as a multiple of a plain pool's. */
    private static double overPlainAfter(Load first, Load second, int formula) {
        return median(seed -> {
            World ours = warmed(seed, first, Replica.Setup.alone(formula), 6);
            ours.load = second;
            ours.run(4);
            return ours.run(4)
                    / warmed(seed, second, Replica.Setup.fixed(10), 1).run(4);
        });
    }

    private static World slowingDown(long seed, Replica.Setup setup) {
        Load load = Load.of("waiting in SQL", 4, 0.0002, 0);
        World world = new World(seed, load.withNetwork(0.02));
        world.add(setup).arrivals(time -> 60);
        world.run(3);
        world.load = load.withNetwork(0.4);
        return world;
    }

    private static World bursty(long seed, Load load, Replica.Setup setup, double capacity) {
        World world = new World(seed, load);
        world.add(setup).arrivals(time -> capacity * (time % 3 < 0.3 ? 1.5 : 0.5));
        world.run(3);
        return world;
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
