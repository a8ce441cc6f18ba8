package io.github.poolsizing.control;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.poolsizing.sizing.Amount;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ControllerTest {

    private static final Duration TICK = Duration.ofMillis(50);

    private final List<Decision> decisions = new ArrayList<>();
    private Bounds bounds = bounds(2, 40, 20);
    private Controller controller = Controller.startingAt(20);
    private long clock;

    @Test
    void shrinksToThePeakOnlyAfterAWholeWindow() {
        calm(59, 4, 0);
        assertThat(controller.size()).isEqualTo(20);
        calm(2, 4, 0);
        assertThat(decisions)
                .containsExactly(
                        new Decision(20, 5, Decision.Cause.PEAK, "at most 4 in use for 1m, plus 25% headroom"));
    }

    @Test
    void aPeakIsRememberedForTheWindow() {
        calm(30, 4, 0);
        calm(1, 12, 0);
        calm(58, 4, 0);
        assertThat(controller.size()).isEqualTo(15);
        calm(10, 4, 0);
        assertThat(controller.size()).isEqualTo(5);
    }

    @Test
    void theFirstQueueBringsBackTheLastGoodSize() {
        calm(1, 12, 0);
        calm(130, 4, 0);
        step(new Sample(clock, TICK, List.of(), 0, 1, 5, 5, 10, 0, 0.01, 0.01));
        assertThat(controller.size()).isEqualTo(20);
    }

    @Test
    void neitherFailuresNorAFreezeCountTowardsTheWindow() {
        calm(120, 1, 10);
        step(new Sample(clock, Duration.ofMinutes(10), List.of(), 0, 0, 1, 20, 1, 0, 600, 600));
        calm(1, 1, 0);
        assertThat(decisions).isEmpty();
    }

    @Test
    void waitingAloneIsNoReasonToGrow() {
        queue(60, limit -> 100);
        assertThat(decisions).isNotEmpty().allMatch(decision -> decision.to() < decision.from());
        assertThat(controller.size()).isEqualTo(2);
    }

    @Test
    void stopsJustPastTheSizeAtWhichThroughputLevelsOff() {
        queue(60, limit -> 10 * Math.min(limit, 28));
        assertThat(controller.size()).isBetween(28, 35);
        assertThat(decisions.get(0).reason()).startsWith("throughput still rises with the size");
        assertThat(controller.curve().bySize()).contains(new Curve.Point(17, 3400));
    }

    @Test
    void aFallingFormulaTakesNoConnectionThatIsInUse() {
        calm(1, 8, 0);
        bounds = bounds(2, 40, 4);
        calm(1, 8, 0);
        assertThat(controller.size()).isEqualTo(10);
    }

    @Test
    void aStepLeavesTheStateThatItStartedFromAsItWas() {
        Controller before = controller;
        queue(10, limit -> 100);
        assertThat(before.size()).isEqualTo(20);
        assertThat(before.curve().bySize()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8})
    void noSampleTakesItOutsideItsBounds(long seed) {
        Random random = new Random(seed);
        double scale = 0.01;
        for (int i = 0; i < 20_000; i++) {
            if (random.nextInt(300) == 0) {
                int floor = 1 + random.nextInt(5);
                int ceiling = floor + random.nextInt(50);
                int start = floor + random.nextInt(ceiling - floor + 1);
                bounds = new Bounds(
                        floor, ceiling, start, random.nextBoolean(), Duration.ofSeconds(5), Amount.percent(25));
                scale = Math.exp(random.nextDouble(-9, 2));
                clock += random.nextLong(-5000, 5000);
            }
            int active = random.nextInt(controller.limit() + 1);
            long returned = random.nextInt(50);
            double hold = returned == 0 ? 0 : scale * random.nextDouble();
            int before = controller.size();
            step(new Sample(
                    clock,
                    random.nextInt(500) == 0 ? Duration.ofSeconds(30) : TICK,
                    random.doubles(active, 0, 3 * scale).boxed().toList(),
                    i / 400 % 3 == 0 ? 0 : random.nextInt(100),
                    0,
                    controller.limit(),
                    random.nextInt(2 * controller.room()),
                    returned,
                    random.nextLong(returned + 1),
                    hold,
                    2 * hold));
            assertThat(controller.limit()).isBetween(bounds.floor(), controller.room());
            assertThat(controller.size()).isBetween(bounds.floor(), controller.room());
            assertThat(controller.room()).isLessThanOrEqualTo(bounds.ceiling());
            assertThat(controller.decision() != null).isEqualTo(controller.size() != before);
            assertThat(controller.curve().bySize()).hasSizeLessThanOrEqualTo(32);
        }
    }

    private void calm(int seconds, int inUse, int failed) {
        for (int i = 0; i < seconds * 20; i++) {
            step(new Sample(clock, TICK, Collections.nCopies(inUse, 0.01), 0, 0, inUse, 20, 10, failed, 0.01, 0.01));
        }
    }

    private void queue(int seconds, IntUnaryOperator returnsPerTick) {
        for (int i = 0; i < seconds * 20; i++) {
            int limit = controller.limit();
            int returned = returnsPerTick.applyAsInt(limit);
            double hold = 0.05 * limit / returned;
            step(new Sample(
                    clock,
                    TICK,
                    Collections.nCopies(limit, hold),
                    100,
                    returned,
                    limit,
                    controller.room(),
                    returned,
                    0,
                    hold,
                    hold));
        }
    }

    private void step(Sample sample) {
        clock += 50;
        controller = controller.next(bounds, sample);
        if (controller.decision() != null) {
            decisions.add(controller.decision());
        }
    }

    private static Bounds bounds(int floor, int ceiling, int start) {
        return new Bounds(floor, ceiling, start, true, Duration.ofMinutes(1), Amount.percent(25));
    }
}
