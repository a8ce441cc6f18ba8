package io.github.poolsizing.control;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.poolsizing.gate.GateLimits.Scope;
import io.github.poolsizing.gate.GateReading;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The formula is 2 and the baseline 10. Every holder is in SQL, and a tick is 50 ms. */
class LimitSearchTest {

    private static final IntUnaryOperator HOT_ROWS = inSql -> inSql <= 2 ? 100 * inSql : 100;

    private final LimitSearch search = new LimitSearch();
    private final List<Decision> decisions = new ArrayList<>();
    private final List<Integer> inSqlByTick = new ArrayList<>();
    private Bounds bounds = bounds(true);
    private int threads = 200;
    private double hold = 0.01;
    private double wakingEach;
    private double longestWait = 0.05;
    private Duration timeout = Duration.ofSeconds(30);
    private long clock;

    @Test
    void aLimitThatIsTooLowShowsWhichToTryNext() {
        run(3, inSql -> inSql > 5 ? 90 : 20 * inSql);

        assertThat(inSqlByTick.stream().distinct()).startsWith(10, 2, 5);
    }

    @Test
    void aDriftHasBothStepsTriedAndThenARest() {
        run(4, inSql -> 14 * Math.min(inSql, 10));
        inSqlByTick.clear();

        run(10, inSql -> 10 * Math.min(inSql, 10));

        assertThat(inSqlByTick).contains(2, 20);
        assertThat(inSqlByTick.subList(80, 200)).containsOnly(10);
    }

    @ParameterizedTest
    @CsvSource({
        "true,  0.01,   0.001,  true,  false",
        "false, 0.01,   0.001,  true,  true",
        "true,  0.01,   0.001,  false, true",
        "true,  0.01,   0.0003, true,  true",
        "true,  0.0005, 0.0001, true,  true"
    })
    void aLoneReplicaTriesNoMoreWhereCallersWaitForACoreAndFewerCostLittle(
            boolean alone, double held, double waking, boolean fewerCostLittle, boolean tried) {
        bounds = bounds(alone);
        hold = held;
        wakingEach = waking;

        run(30, inSql -> !fewerCostLittle ? 20 * inSql : inSql < 10 ? 170 : 200);

        assertThat(inSqlByTick.stream().anyMatch(inSql -> inSql > 10)).isEqualTo(tried);
    }

    @Test
    void aShortStepDownDoesNotShowThatFewerCostLittle() {
        bounds = new Bounds(2, 12, 2, 2, 10, true);
        run(10, inSql -> 20 * inSql);
        wakingEach = 0.001;
        run(30, inSql -> 20 * inSql);
        bounds = new Bounds(2, 40, 2, 2, 10, true);
        run(30, inSql -> 20 * inSql);

        assertThat(decisions).extracting(Decision::to).startsWith(12, 24);
    }

    @Test
    void afterASmallCutTwiceTheFormulaIsTriedAtOnce() {
        bounds = new Bounds(2, 40, 12, 12, 10, true);

        run(1.5, inSql -> 20 * inSql);

        assertThat(decisions).extracting(Decision::to).startsWith(10, 24);
    }

    @Test
    void aQueueCutsALargeFormulaToTheBaselineAndNoTrialFollowsAtOnce() {
        bounds = new Bounds(2, 40, 32, 32, 10, true);

        run(4, inSql -> 200 - 3 * inSql);

        assertThat(decisions).extracting(Decision::to).startsWith(10, 5);
        assertThat(inSqlByTick.subList(0, 5)).containsOnly(32);
        assertThat(inSqlByTick.subList(8, 35)).containsOnly(10);
    }

    @Test
    void aFormulaThatIsAsSlowAsAStallIsTriedOnlyOnceMore() {
        bounds = new Bounds(2, 40, 32, 32, 10, true);

        run(10, inSql -> 200 - 5 * inSql);

        assertThat(decisions).extracting(Decision::to).startsWith(10, 32, 10, 5);
    }

    @Test
    void moreAreTriedWhereFewerMayNotBe() {
        timeout = Duration.ofMillis(400);
        wakingEach = 0.001;

        run(5, inSql -> 20 * inSql);

        assertThat(inSqlByTick).doesNotContain(2).contains(20);
    }

    @Test
    void aSlowerLimitThatEmptiesTheQueueIsGivenUp() {
        threads = 16;

        run(10, inSql -> inSql > 10 ? 85 : 10 * inSql);

        assertThat(inSqlByTick).contains(16);
        assertThat(inSqlByTick.subList(60, 200)).containsOnly(10);
        assertThat(search.results().gain().orElseThrow()).isNegative();
    }

    @Test
    void aSlowdownRaisesNoLimitAboveTheBaseline() {
        run(5, inSql -> 10 * Math.min(inSql, 28));
        run(20, inSql -> 10 * Math.min(inSql, 20));
        assertThat(decisions).extracting(Decision::to).endsWith(40, 20);
        decisions.clear();

        run(5, inSql -> 8 * Math.min(inSql, 20));

        assertThat(decisions).isEmpty();
    }

    @Test
    void burstsThatEndEachTrialWithoutAResultAreLeftInPeace() {
        for (int second = 0; second < 12; second++) {
            threads = 20;
            run(0.4, inSql -> 100);
            threads = 1;
            run(0.6, inSql -> 1);
        }

        assertThat(inSqlByTick.subList(0, 60)).contains(2);
        assertThat(inSqlByTick.subList(60, 240)).doesNotContain(2);
    }

    @Test
    void theStepUpFromCountingPausesIsTheWayBack() {
        Totals threeOut = new Totals(1, 300, 0, 3, 0, 3, 1, 1);
        Setting one = new Setting(1, Scope.ALWAYS);

        Setting withPauses = one.fewer(bounds, threeOut);

        assertThat(withPauses.countsPauses()).isTrue();
        assertThat(withPauses.limit()).isEqualTo(3);
        assertThat(withPauses.more(bounds, threeOut)).isEqualTo(one);
    }

    @Test
    void borrowsThatBeganBeforeATrialAreNoGainOfIt() {
        hold = 4;

        run(120, inSql -> clock % 4000 <= 50 && clock > 50 ? 5 : 0);

        assertThat(inSqlByTick).contains(30);
        assertThat(decisions).isEmpty();
    }

    @Test
    void theEndOfAStallIsNoGainOfFewer() {
        while (inSql() == 10) {
            tick(inSql -> clock <= 200 ? 100 : clock % 100 == 0 ? 10 : 0);
        }
        for (int i = 0; i < 3; i++) {
            tick(inSql -> 300);
        }
        threads = 1;
        run(1, inSql -> 10);

        assertThat(decisions).isEmpty();
    }

    @Test
    void theEndOfALockIsNoGainOfMore() {
        run(3, inSql -> 0);
        hold = 3;
        tick(inSql -> 10);
        assertThat(inSql()).isEqualTo(30);
        hold = 0.005;

        tick(inSql -> 100);
        assertThat(inSql()).isEqualTo(10);
        run(10, inSql -> 100);

        assertThat(decisions).isEmpty();
    }

    @Test
    void aSuspensionEndsUnderBurstsThatAreTooShortForATrial() {
        run(5, HOT_ROWS);
        assertThat(search.suspended()).isTrue();

        for (int second = 0; second < 62; second++) {
            threads = 1;
            run(0.9, inSql -> 1);
            threads = 20;
            run(0.1, inSql -> 100 * inSql);
        }

        assertThat(search.suspended()).isFalse();
    }

    @ParameterizedTest
    @CsvSource({"0.05, 130, true", "0.05, 150, false", "0.15, 45, true", "0.15, 55, false"})
    void aSuspensionEndsWhenItsQueueGrows(double waited, int callers, boolean stays) {
        threads = 20;
        run(5, HOT_ROWS);
        assertThat(search.suspended()).isTrue();

        longestWait = waited;
        threads = callers;
        tick(HOT_ROWS);

        assertThat(search.suspended()).isEqualTo(stays);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aLullEndsOnlyALoneReplicasRaisedLimit(boolean alone) {
        bounds = bounds(alone);
        run(30, inSql -> 10 * inSql);
        assertThat(search.inForce(bounds).limit()).isGreaterThan(10);

        threads = 1;
        run(1, inSql -> 1);

        assertThat(search.inForce(bounds).limit() == 2).isEqualTo(alone);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFallInThroughputEndsARaisedLimit(boolean alone) {
        bounds = bounds(alone);
        run(30, inSql -> 10 * inSql);
        decisions.clear();

        run(3, inSql -> 50);

        assertThat(decisions).first().matches(first -> first.from() > 10 && first.to() == 2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aSuspensionEndsWhereOnlyTheWholeBaselineIsFaster(boolean alone) {
        bounds = bounds(alone);
        run(15, HOT_ROWS);
        assertThat(search.suspended()).isTrue();

        run(30, inSql -> inSql < 10 ? Math.min(100 * inSql, 200) : 260);

        assertThat(search.suspended()).isFalse();
    }

    @Test
    void aReplicaOfAFleetStepsDownOnlyAfterTheLastRound() {
        bounds = bounds(false);

        run(10.75, HOT_ROWS);
        assertThat(search.suspended()).isFalse();
        run(0.1, HOT_ROWS);

        assertThat(search.suspended()).isTrue();
    }

    @Test
    void aLossInTheLastRoundIsAnotherReplicasVeto() {
        bounds = bounds(false);

        run(10.2, HOT_ROWS);
        run(3, inSql -> 6 * inSql + 40);

        assertThat(decisions).isEmpty();
    }

    @Test
    void replicasLiftASuspensionAtOneTime() {
        bounds = bounds(false);
        run(28.8, HOT_ROWS);
        inSqlByTick.clear();
        search.liftSuspension(true);

        run(57.6, HOT_ROWS);

        assertThat(inSqlByTick.subList(828, 840)).containsOnly(10);
        // The other times with 10 in SQL are trials, which end early.
        assertThat(IntStream.range(0, 1152 - 6)
                        .filter(tick -> Collections.frequency(inSqlByTick.subList(tick, tick + 6), 10) == 6))
                .containsExactly(828, 829, 830, 831, 832, 833, 834);
    }

    private void run(double seconds, IntUnaryOperator returnsPerTick) {
        for (long i = Math.round(seconds * 20); i > 0; i--) {
            tick(returnsPerTick);
        }
    }

    private void tick(IntUnaryOperator returnsPerTick) {
        int inSql = inSql();
        int waiting = threads - inSql;
        inSqlByTick.add(inSql);
        clock += 50;
        int returned = returnsPerTick.applyAsInt(inSql);
        GateReading gate = new GateReading(
                0.05, inSql, inSql, waiting, longestWait, hold, inSql, 0, returned, 0, hold, returned * wakingEach, 0);
        Decision decision = search.next(bounds, new Sample(clock, gate, waiting, 40, false, timeout));
        if (decision != null) {
            decisions.add(decision);
        }
    }

    private int inSql() {
        Setting setting = search.inForce(bounds);
        return Math.min(threads, setting.suspended() ? setting.limit() : Math.max(10, setting.limit()));
    }

    private static Bounds bounds(boolean alone) {
        return new Bounds(2, 40, 2, 2, 10, alone);
    }
}
