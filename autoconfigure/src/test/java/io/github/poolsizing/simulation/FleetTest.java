package io.github.poolsizing.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Replicas start one after another, with unequal load and clocks up to 2 s apart. */
class FleetTest {

    /** Long holds on a database that is full at about 55 connections, well within the ceilings. */
    private static final Load WAITING = new Load("20 ms", 1, 0.04, 0.0004, 0.2, 0.020, 0, 0);

    static Stream<Arguments> fleets() {
        return Stream.of(
                Arguments.of(4, Load.HOT_ROWS, 2),
                Arguments.of(4, Load.CPU_BOUND, 2),
                Arguments.of(4, WAITING, 15),
                Arguments.of(20, Load.CPU_BOUND, 2),
                Arguments.of(20, WAITING, 3),
                Arguments.of(200, Load.of("a large server", 64, 0.03, 0.01), 2));
    }

    @ParameterizedTest
    @MethodSource("fleets")
    void aFleetMatchesTheBestFixedSizeAndDoesNotCreep(int replicas, Load load, int best) {
        World ours = fleet(replicas, load, Replica.Setup.inFleet(35));
        World fixed = fleet(replicas, load, Replica.Setup.fixed(best));
        int early = ours.totalSize();

        assertThat(ours.run(300) / fixed.run(300)).isGreaterThanOrEqualTo(0.95);
        assertThat(ours.totalSize()).isLessThanOrEqualTo(Math.max(early, replicas * (best + 1)));
    }

    @Test
    void withoutTheDatabasesClockAFleetEscalates() {
        World inPhase = fleet(8, Load.HOT_ROWS, Replica.Setup.inFleet(35));
        World apart = fleet(8, Load.HOT_ROWS, new Replica.Setup(2, 2, 35, false, 0.04, false));
        inPhase.run(300);
        apart.run(300);

        assertThat(inPhase.totalSize()).isLessThanOrEqualTo(8 * 3);
        assertThat(apart.totalSize()).isGreaterThan(2 * inPhase.totalSize());
    }

    /** Behind a pooler, or on a database with no probe, a replica cannot know that it is the only one. */
    @Test
    void oneNoisyTrialDoesNotLeaveAReplicaFarBelowTheDefault() {
        for (int seed = 0; seed < 64; seed++) {
            World world = new World(seed, new Load("20 ms on a roomy server", 64, 0, 0.02, 0.2, 0.0005, 0, 0));
            world.run(seed); // every second of the timetable
            world.add(Replica.Setup.inFleet(10)).callers(12);
            world.run(10);

            assertThat(world.totalSize()).as("seed %d", seed).isGreaterThanOrEqualTo(8);
        }
    }

    private static World fleet(int replicas, Load load, Replica.Setup setup) {
        World world = new World(1, load);
        for (int i = 0; i < replicas; i++) {
            world.add(setup).callers(20 + 20 * (i % 4));
            world.run(3.0 / replicas);
        }
        world.run(30);
        return world;
    }
}
