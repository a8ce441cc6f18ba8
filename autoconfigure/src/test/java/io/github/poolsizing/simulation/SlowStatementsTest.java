package io.github.poolsizing.simulation;

import static io.github.poolsizing.simulation.NewLoadTest.far;
import static io.github.poolsizing.simulation.NewLoadTest.hotRows;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Where statements are slow, a trial is long. It must cost a passing queue nothing, and still help one that stays. */
@Tag("long")
class SlowStatementsTest {

    private static final Replica.Setup PLAIN = Replica.Setup.fixed(10);
    private static final int SEEDS = 10;

    /** A plain pool serves 112, 56 and 18 a second of these. */
    @ParameterizedTest
    @CsvSource({"0.004, 60, 95", "0.008, 40, 48", "0.025, 25, 13"})
    void aBurstNearCapacityPassesAsOnAPlainPool(double seconds, int burst, double perSecond) {
        for (long seed = 1; seed <= SEEDS; seed++) {
            assertThat(p99(seed, Replica.Setup.ALONE, hotRows(seconds), burst, perSecond))
                    .as("seed %d", seed)
                    .isLessThanOrEqualTo(1.2 * p99(seed, PLAIN, hotRows(seconds), burst, perSecond) + 0.25);
        }
    }

    /** A plain pool serves 50 a second. */
    @ParameterizedTest
    @CsvSource({"0, 75", "200, 1"})
    void aQueueThatGrowsOrIsDeepGetsMoreInSql(int burst, double perSecond) {
        for (long seed = 1; seed <= SEEDS; seed++) {
            assertThat(p99(seed, Replica.Setup.ALONE, far(0.2), burst, perSecond))
                    .as("seed %d", seed)
                    .isLessThan(p99(seed, PLAIN, far(0.2), burst, perSecond) / 2);
        }
    }

    @Test
    void soDoesAShortQueueThatStands() {
        World world = new World(1, far(0.2));
        world.add(Replica.Setup.ALONE).callers(30);
        world.run(20);

        assertThat(world.run(20)).isGreaterThan(0.9 * 30 / 0.2);
    }

    private static double p99(long seed, Replica.Setup setup, Load load, int burst, double perSecond) {
        World world = new World(seed, load);
        Replica replica = world.add(setup);
        world.run(1);
        replica.burstAndThen(burst, perSecond, new Random(seed));
        return world.p99(40);
    }
}
