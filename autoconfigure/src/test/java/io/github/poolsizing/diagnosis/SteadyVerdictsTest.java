package io.github.poolsizing.diagnosis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.github.poolsizing.diagnosis.Rig.Mode;
import io.github.poolsizing.diagnosis.Verdict.Code;
import io.github.poolsizing.tuning.PoolStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ResourceAccessMode;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Each cause is held for 30 s, and read twice a second. {@code -Dcauses=} takes a pattern of their names. */
@Tag("long")
class SteadyVerdictsTest {

    /** Each of these asks to spend on the one thing that the others say will not help. */
    private static final Set<Code> COSTLY = Set.of(Code.POOL_TOO_SMALL, Code.DATABASE_SATURATED);

    /** Beside each other, these would gain from more connections by taking the cores from the rest. */
    private static final Set<Cause> HEAVY = Set.of(Cause.HEAVY_QUERIES, Cause.CPU_BOUND, Cause.HOT_ROWS);

    static Stream<Arguments> light() {
        return causes(false);
    }

    static Stream<Arguments> heavy() {
        return causes(true);
    }

    private static Stream<Arguments> causes(boolean heavy) {
        return Stream.of(Cause.values())
                .filter(cause -> HEAVY.contains(cause) == heavy)
                .filter(cause -> cause.name().matches(System.getProperty("causes", ".*")))
                .flatMap(cause ->
                        Stream.of(Mode.values()).filter(cause::occursIn).map(mode -> Arguments.of(cause, mode)));
    }

    @ParameterizedTest(allowZeroInvocations = true)
    @MethodSource
    @Execution(CONCURRENT)
    @ResourceLock(value = "cores", mode = ResourceAccessMode.READ)
    void light(Cause cause, Mode mode) throws Exception {
        nineOfTenReadingsAfterTheTenthSecondAreRightAndNoneIsOpposite(cause, mode);
    }

    @ParameterizedTest(allowZeroInvocations = true)
    @MethodSource
    @ResourceLock("cores")
    void heavy(Cause cause, Mode mode) throws Exception {
        nineOfTenReadingsAfterTheTenthSecondAreRightAndNoneIsOpposite(cause, mode);
    }

    private static void nineOfTenReadingsAfterTheTenthSecondAreRightAndNoneIsOpposite(Cause cause, Mode mode)
            throws Exception {
        List<PoolStatus> all = new ArrayList<>();
        List<PoolStatus> late = new ArrayList<>();
        try (Rig rig = new Rig()) {
            cause.bringAbout(rig, mode);
            long start = System.nanoTime();
            await().atMost(Duration.ofMinutes(1))
                    .pollInterval(Duration.ofMillis(500))
                    .until(() -> {
                        PoolStatus status = rig.app.status();
                        long seconds =
                                Duration.ofNanos(System.nanoTime() - start).toSeconds();
                        all.add(status);
                        if (seconds >= 10) {
                            late.add(status);
                        }
                        return seconds >= 30;
                    });
        }

        List<Verdict> wrong = late.stream()
                .map(PoolStatus::verdict)
                .filter(verdict -> verdict.code() != cause.verdict)
                .toList();
        System.out.printf(
                "%s in %s: %d of %d right, %d with the baseline suspended. %s%n",
                cause,
                mode,
                late.size() - wrong.size(),
                late.size(),
                late.stream().filter(status -> status.baseline() == 0).count(),
                late.get(late.size() - 1).verdict());
        assertThat(10 * wrong.size()).as("%s in %s: %s", cause, mode, wrong).isLessThanOrEqualTo(late.size());
        assertThat(all)
                .as("%s in %s", cause, mode)
                .extracting(PoolStatus::verdict)
                .noneMatch(verdict -> verdict.code() != cause.verdict && COSTLY.contains(verdict.code()));
        if (!Set.of(Code.POOL_TOO_SMALL, Code.OVERSIZED).contains(cause.verdict)) {
            assertThat(all)
                    .flatMap(PoolStatus::findings)
                    .noneMatch(finding -> finding.code().equals("RECOMMENDED_SIZE"));
        }
    }
}
