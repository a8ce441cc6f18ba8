package io.github.poolsizing.checks;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.poolsizing.settings.Check;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** What keeps the checks' time and memory small. */
class BoundsTest {

    @Test
    void aThousandOffencesASecondCostOneStackASecond() {
        StackBudget budget = new StackBudget();

        long stacks = LongStream.range(0, 60_000)
                .filter(millis -> budget.spend(Duration.ofMillis(millis).toNanos()))
                .count();

        assertThat(stacks).isEqualTo(StackBudget.BURST + 59);
    }

    @Test
    void aRouteIsTracedAtFirstAndThenOnlyUntilItsLeakHasAPlace() {
        RouteTracing route = new RouteTracing();
        assertThat(traced(route)).isEqualTo(RouteTracing.FIRST);

        route.leakedWithoutStack();
        assertThat(traced(route)).isEqualTo(RouteTracing.AFTER_LEAK);

        route.leakedWithStack();
        route.leakedWithoutStack();
        assertThat(traced(route)).isZero();
    }

    @Test
    void oneChecksOffendersAreBoundedAndLeaveRoomForTheOthers() {
        Offenders offenders = new Offenders();

        IntStream.range(0, 1000).forEach(i -> offenders.add(offence(Check.NESTED_TOO_DEEP, "entry " + i)));
        offenders.add(offence(Check.HELD_AFTER_REQUEST, "leak"));

        assertThat(offenders.findings(List.of())).hasSize(Offenders.MOST_PER_CHECK + 1);
    }

    @Test
    void aLeakStaysListedUntilItsLastConnectionIsBack() {
        Offenders offenders = new Offenders();
        List<AtomicBoolean> back = List.of(new AtomicBoolean(), new AtomicBoolean());
        back.forEach(
                each -> offenders.add(new Offence(Check.HELD_AFTER_REQUEST, "leak", "message", "action", each::get)));

        for (AtomicBoolean each : back) {
            assertThat(offenders.findings(List.of())).hasSize(1);
            each.set(true);
        }

        assertThat(offenders.findings(List.of())).isEmpty();
    }

    @Test
    void flowsBeyondTheBoundShareOneValue() {
        PerFlow<Object> values = new PerFlow<>(Object::new);

        assertThat(IntStream.range(0, 2 * PerFlow.MOST)
                        .mapToObj(values::of)
                        .distinct()
                        .count())
                .isEqualTo(PerFlow.MOST + 1);
    }

    private static long traced(RouteTracing route) {
        return IntStream.range(0, 10_000).filter(i -> route.spend()).count();
    }

    private static Offence offence(Check check, String entry) {
        return new Offence(check, entry, "message", "action", () -> false);
    }
}
