package io.github.poolsizing.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Replicas start one after another, with unequal load and clocks up to 2 s apart. */
@Tag("long")
class FleetTest {

    /** Long holds on a database that is full at about 55 connections, well within the ceilings. */
    private static final Load WAITING = Load.of("20 ms", 1, 0.0004, 0.020);

    static Stream<Arguments> fleets() {
        return Stream.of(
                Arguments.of(4, Load.HOT_ROWS, 2),
                Arguments.of(4, Load.CPU_BOUND, 2),
                Arguments.of(4, Load.CHATTY, 3),
                Arguments.of(4, Load.MIX, 6),
                Arguments.of(4, Load.FAR, 2),
                Arguments.of(4, Load.LOCK_HOLD, 20),
                Arguments.of(4, WAITING, 15),
                Arguments.of(20, Load.HOT_ROWS, 2),
                Arguments.of(20, Load.CPU_BOUND, 2));
    }

    @ParameterizedTest
    @MethodSource("fleets")
    void aFleetMatchesTheBestFixedSizeAndDoesNotCreep(int replicas, Load load, int best) {
        World ours = fleet(replicas, load, Replica.Setup.inFleet(35));
        World fixed = fleet(replicas, load, Replica.Setup.fixed(best));

        assertThat(ours.run(60) / fixed.run(60)).isGreaterThanOrEqualTo(0.95);
        assertThat(ours.raisedLimits()).isLessThanOrEqualTo(load.rows() > 0 ? replicas : 0);
    }

    /** The gain is under a tenth, and so within the noise of a single trial. */
    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void replicasTakeASmallGainTogether(long seed) {
        World world = fleet(seed, 4, Load.CPU_BOUND, Replica.Setup.inFleet(35));

        assertThat(world.replicas).allMatch(Replica::suspended);
    }

    static Stream<Arguments> largeFleets() {
        return Stream.of(Arguments.of(20, WAITING), Arguments.of(200, Load.of("a large server", 64, 0.03, 0.01)));
    }

    /** Each replica counts too few borrows for all to agree on a gain of a few percent. */
    @ParameterizedTest
    @MethodSource("largeFleets")
    void aLargeFleetKeepsUpWithPlainPools(int replicas, Load load) {
        World ours = fleet(replicas, load, Replica.Setup.inFleet(35));
        World plain = fleet(replicas, load, Replica.Setup.fixed(10));

        assertThat(ours.run(110) / plain.run(110)).isGreaterThanOrEqualTo(0.97);
    }

    @Test
    void withoutTheDatabasesClockAFleetEscalates() {
        World inPhase = fleet(8, Load.HOT_ROWS, Replica.Setup.inFleet(35));
        World apart = fleet(8, Load.HOT_ROWS, new Replica.Setup(1, 35, false, 0.008, false));

        assertThat(inPhase.run(30)).isGreaterThan(1.5 * apart.run(30));
        assertThat(inPhase.raisedLimits()).isZero();
        assertThat(apart.raisedLimits()).isPositive();
    }

    @Test
    void aNewcomerDoesNotStarveReplicasThatHaveSuspendedTheirBaseline() {
        World world = fleet(4, Load.HOT_ROWS, Replica.Setup.inFleet(35));
        Replica old = world.replicas.get(0);
        assertThat(old.suspended()).isTrue();

        Replica newcomer = world.add(Replica.Setup.inFleet(35)).callers(50);
        world.run(1);
        long oldBefore = old.succeeded;
        long newBefore = newcomer.succeeded;
        world.run(20);

        assertThat(old.succeeded - oldBefore).isGreaterThan((long) (0.8 * (newcomer.succeeded - newBefore)));
    }

    @Test
    void aShortPauseOfTheServerDoesNotEndASuspension() {
        World world = fleet(4, Load.HOT_ROWS, Replica.Setup.inFleet(35));
        int decisions = decisionsOnLimits(world);
        for (int pause = 0; pause < 5; pause++) {
            world.locked = true;
            world.run(0.4);
            world.locked = false;
            world.run(2);
        }

        assertThat(decisionsOnLimits(world)).isEqualTo(decisions);
        assertThat(world.replicas).allMatch(Replica::suspended);
    }

    private static int decisionsOnLimits(World world) {
        return (int) world.replicas.stream()
                .flatMap(replica -> replica.decisions().stream())
                .filter(each -> each.ofLimit())
                .count();
    }

    private static World fleet(int replicas, Load load, Replica.Setup setup) {
        return fleet(1, replicas, load, setup);
    }

    private static World fleet(long seed, int replicas, Load load, Replica.Setup setup) {
        World world = new World(seed, load);
        for (int i = 0; i < replicas; i++) {
            world.add(setup).callers(20 + 20 * (i % 4));
            world.run(3.0 / replicas);
        }
        world.run(40);
        return world;
    }
}
