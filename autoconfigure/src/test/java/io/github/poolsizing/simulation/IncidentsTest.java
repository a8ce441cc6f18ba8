package io.github.poolsizing.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.poolsizing.control.Decision;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The ways in which a small pool could hurt, or a bad minute could teach the controller something false. */
class IncidentsTest {

    private World world;
    private Replica replica;
    private double usual;

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void twoSlowQueriesDoNotShutAPoolOfTwo(long seed) {
        world = new World(seed, Load.CPU_BOUND);
        replica = world.add(Replica.Setup.ALONE).arrivals(time -> 100);
        world.run(10);
        replica.keepOneUntil(70);
        replica.keepOneUntil(70);
        world.run(1);
        assertThat(world.run(1)).isGreaterThan(70);
        world.run(65);
        assertThat(replica.size()).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void holdsOfTwoSecondsGetTheDefaultsThroughputWithinFiveSeconds(long seed) {
        Load slow = Load.of("2 s", 8, 0.001, 2);
        double fixed = SearchTest.warmed(seed, slow, Replica.Setup.fixed(10), 5).run(20);
        world = SearchTest.warmed(seed, slow, Replica.Setup.ALONE, 5);
        assertThat(world.totalSize()).isGreaterThanOrEqualTo(10);
        assertThat(world.run(20)).isGreaterThanOrEqualTo(fixed);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void aLockedTableTeachesNothing(long seed) {
        settle(seed);
        world.locked = true;
        world.run(60);
        world.locked = false;
        assertUnharmed();
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void aLeakTeachesNothing(long seed) {
        settle(seed);
        for (int second = 0; second < 60; second++) {
            replica.keepOneUntil(100);
            world.run(1);
        }

        assertUnharmed();
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void anOutageTeachesNothing(long seed) {
        settle(seed);
        world.down = true;
        world.run(60);
        world.down = false;
        assertUnharmed();
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void aFrozenProcessLearnsNothing(long seed) {
        settle(seed);
        replica.freeze(600);
        assertUnharmed();
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void queriesThatFailFastAreNotSpareCapacity(long seed) {
        settle(seed);
        world.failingFast = true;
        world.run(60);
        world.failingFast = false;
        assertUnharmed();
    }

    private void settle(long seed) {
        world = SearchTest.warmed(seed, Load.HOT_ROWS, Replica.Setup.ALONE, 30);
        replica = world.replicas.get(0);
        usual = world.run(10);
        assertThat(replica.size()).isEqualTo(2);
        replica.decisions.clear();
    }

    private void assertUnharmed() {
        world.run(3);
        assertThat(replica.size()).isEqualTo(2);
        assertThat(world.run(10)).isGreaterThan(0.75 * usual);
        assertThat(replica.largestSize).isLessThanOrEqualTo(10);
        assertThat(replica.decisions).extracting(Decision::cause).isSubsetOf(List.of(Decision.Cause.LONG_HOLDS));
    }
}
