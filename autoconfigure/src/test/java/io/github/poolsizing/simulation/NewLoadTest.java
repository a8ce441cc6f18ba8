package io.github.poolsizing.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What trials have found under one load leaves the next load within the promise, by its p99 beside a plain pool's. */
@Tag("long")
class NewLoadTest {

    private static final Replica.Setup PLAIN = Replica.Setup.fixed(10);

    @ParameterizedTest
    @CsvSource({"1, 0.008, 0", "1, 0.008, 1", "1, 0.002, 1", "4, 0.0005, 1"})
    void steadyTrafficAfterHotRows(int replicas, double seconds, double lull) {
        assertKeepsThePromise(replicas, hotRows(seconds), lull, far(seconds), world -> {
            double end = world.now + 6;
            world.replicas.forEach(each -> each.arrivals(time -> time < end ? 4 / seconds : 1e-9));
        });
    }

    @Test
    void theQueueThatASuspensionHasLeftIsNotHeldUpAgainByATrial() {
        Consumer<World> traffic = world -> {
            double end = world.now + 6;
            world.replicas.get(0).arrivals(time -> time < end ? 160 : 1e-9);
        };
        for (long seed = 1; seed <= 10; seed++) {
            assertThat(p99(after(seed, 1, hotRows(0.005), 1), far(0.05), traffic))
                    .as("seed %d", seed)
                    .isLessThanOrEqualTo(1.2 * p99(plain(seed, 1), far(0.05), traffic) + 0.25);
        }
    }

    @ParameterizedTest
    @CsvSource({"100, 0.008", "20, 0.4"})
    void burstsAfterHotRows(int size, double seconds) {
        assertKeepsThePromise(1, hotRows(0.008), 1, far(seconds), world -> bursts(world, size));
    }

    @ParameterizedTest
    @CsvSource({"1, 0.003, 160", "4, 0.001, 150"})
    void hotRowsAfterARaisedLimit(int replicas, double seconds, int size) {
        assertKeepsThePromise(replicas, far(0.05), 1, hotRows(seconds), world -> bursts(world, size));
    }

    @Test
    void aRaisedLimitIsRegainedWithinEachBurst() {
        World ours = after(1, 1, far(0.05), 1);
        World plain = plain(1, 1);

        assertThat(p99(ours, far(0.05), world -> bursts(world, 400)))
                .isLessThan(0.75 * p99(plain, far(0.05), world -> bursts(world, 400)));
    }

    private static void assertKeepsThePromise(
            int replicas, Load first, double lull, Load second, Consumer<World> traffic) {
        for (long seed = 1; seed <= 3; seed++) {
            assertThat(p99(after(seed, replicas, first, lull), second, traffic))
                    .as("seed %d", seed)
                    .isLessThanOrEqualTo(1.2 * p99(plain(seed, replicas), second, traffic) + 0.25);
        }
    }

    /** Replicas that have been saturated until a trial moved their limit, and have then served their last caller. */
    private static World after(long seed, int replicas, Load load, double lull) {
        World world = new World(seed, load);
        for (int i = 0; i < replicas; i++) {
            world.add(replicas == 1 ? Replica.Setup.ALONE : Replica.Setup.inFleet(35))
                    .callers(100);
        }
        world.run(replicas == 1 ? 8 : 45);
        while (!world.replicas.stream()
                .allMatch(each -> each.suspended() || each.target().limit() > 10)) {
            assertThat(world.now).as("seconds without a result").isLessThan(60);
            world.run(1);
        }
        world.replicas.forEach(Replica::stopCallers);
        double served;
        do {
            served = world.run(0.1);
        } while (served > 0);
        world.run(lull + 0.001);
        return world;
    }

    private static World plain(long seed, int replicas) {
        World world = new World(seed, far(0));
        Stream.generate(() -> PLAIN).limit(replicas).forEach(world::add);
        return world;
    }

    private static double p99(World world, Load load, Consumer<World> traffic) {
        world.load = load;
        traffic.accept(world);
        return world.p99(40);
    }

    /** Three at each replica, 5 s apart. */
    private static void bursts(World world, int size) {
        for (int i = 0; i < 3 * size; i++) {
            int burst = i / size;
            world.replicas.forEach(each -> world.after(5.0 * burst, each::arrive));
        }
    }

    static Load hotRows(double seconds) {
        return new Load("hot rows", 1, 0.35, seconds, 0.4, 0.00001, 0, 0, 1, 0, 0);
    }

    static Load far(double seconds) {
        return Load.of("far", 16, 0.0001, 0).withNetwork(seconds);
    }
}
