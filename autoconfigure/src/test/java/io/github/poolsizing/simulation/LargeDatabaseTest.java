package io.github.poolsizing.simulation;

import static io.github.poolsizing.simulation.NewLoadTest.far;
import static io.github.poolsizing.simulation.NewLoadTest.hotRows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.github.poolsizing.control.Decision;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A formula of 32 lets more into SQL than a plain pool would. That must stop where it harms, and go on where it pays. */
@Tag("long")
class LargeDatabaseTest {

    private static final int FORMULA = 32;
    private static final int SEEDS = 5;
    private static final Replica.Setup PLAIN = Replica.Setup.fixed(10);

    @ParameterizedTest
    @CsvSource({"1, 0.004, 60, 95", "1, 0.008, 40, 48", "3, 0.002, 50, 40"})
    void aBurstOnHotRowsPassesAsOnAPlainPool(int replicas, double seconds, int burst, double perSecond) {
        for (long seed = 1; seed <= SEEDS; seed++) {
            double plain = p99(world(seed, replicas, PLAIN, hotRows(seconds)), burst, perSecond);

            assertThat(p99(world(seed, replicas, large(replicas), hotRows(seconds)), burst, perSecond))
                    .as("seed %d", seed)
                    .isLessThanOrEqualTo(1.2 * plain + 0.25);
        }
    }

    /** These need about 27 in SQL, so a plain pool's p99 is 18 s. */
    @ParameterizedTest
    @CsvSource({"1, 0.2, 135", "3, 0.05, 540"})
    void aLoadThatNeedsTheFormulaSoonHasItBack(int replicas, double seconds, double perSecond) {
        for (long seed = 1; seed <= SEEDS; seed++) {
            assertThat(p99(world(seed, replicas, large(replicas), far(seconds)), 60, perSecond))
                    .as("seed %d", seed)
                    .isLessThan(1.5);
        }
    }

    /** The first few of a burst to end say little about its pace. */
    @ParameterizedTest
    @CsvSource({"0.3, 80", "1, 25"})
    void soHasABurstOfStatementsOfVariedLength(double seconds, double perSecond) {
        Load varied = Load.of("varied", 64, seconds, 0);
        for (long seed = 1; seed <= SEEDS; seed++) {
            assertThat(p99(world(seed, 1, large(1), varied), 60, perSecond))
                    .as("seed %d", seed)
                    .isLessThan(p99(world(seed, 1, PLAIN, varied), 60, perSecond) / 3);
        }
    }

    @Test
    void theBacklogOfALockedTableDrainsAtTheFormula() {
        World world = world(1, 1, large(1), far(0.05));
        world.locked = true;
        world.replicas.get(0).callers(200);
        world.run(10);
        world.locked = false;

        assertThat(world.run(4)).isGreaterThan(0.8 * FORMULA / 0.05);
    }

    @Test
    void theFormulaIsBackWhenTheQueueHasGone() {
        World world = world(1, 1, large(1), hotRows(0.004));
        p99(world, 60, 1e-9);

        assertThat(world.replicas.get(0).decisions())
                .filteredOn(Decision::ofLimit)
                .extracting(Decision::to, Decision::reason)
                .endsWith(tuple(FORMULA, "the queue has gone, so back to the formula"));
    }

    @Test
    void asManyAsTheFormulaRunAtOnceWithoutAQueue() {
        assertThat(p99(world(1, 1, large(1), far(2)), FORMULA - 1, 1e-9)).isLessThan(2.1);
    }

    @Test
    void longStatementsThatFillTheBaselineDoNotStopTheRest() {
        World world = world(1, 1, large(1), far(0.02));
        Replica replica = world.replicas.get(0);
        for (int i = 0; i < 12; i++) {
            replica.keepOneUntil(600, true);
        }
        replica.callers(100);

        assertThat(world.run(2)).isGreaterThan(0.7 * (FORMULA - 12) / 0.02);
    }

    @Test
    void aLaterSlowdownIsNoReasonToReturnToTheFormula() {
        World world = world(1, 1, large(1), Load.of("busy", 10, 0.005, 0));
        Replica replica = world.replicas.get(0).callers(100);
        world.run(10);
        world.load = hotRows(0.004);
        world.run(10);

        assertThat(replica.decisions()).anyMatch(each -> each.from() == FORMULA && each.to() == 10);
        assertThat(replica.decisions()).noneMatch(each -> each.ofLimit() && each.to() == FORMULA);
    }

    @Test
    void loginsThatNeverSucceedDoNotPutOffTheCut() {
        World world = new World(1, hotRows(0.004));
        Replica replica = world.add(new Replica.Setup(FORMULA, 88, true, 1e6, true));
        replica.open = 20;
        replica.callers(100);
        world.run(5);

        assertThat(world.run(5))
                .isGreaterThan(SearchTest.warmed(1, world.load, PLAIN, 5).run(5));
    }

    private static Replica.Setup large(int replicas) {
        return new Replica.Setup(FORMULA, 88, replicas == 1, 0.008, true);
    }

    private static World world(long seed, int replicas, Replica.Setup setup, Load load) {
        World world = new World(seed, load);
        for (int i = 0; i < replicas; i++) {
            world.add(setup);
        }
        world.run(1);
        return world;
    }

    private static double p99(World world, int burst, double perSecond) {
        Random random = new Random(1);
        world.replicas.forEach(each -> each.burstAndThen(burst, perSecond, random));
        return world.p99(60);
    }
}
