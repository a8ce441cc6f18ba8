package io.github.poolsizing.tuning;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.poolsizing.control.Sample;
import io.github.poolsizing.gate.Limits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WideningTest {

    private static final Limits WIDE = new Limits(10, 10, 1);

    private final Widening widening = new Widening(Duration.ofMinutes(10));

    @Test
    void theOldSizeHoldsUntilTheConnectionsAreOpenAndTheBacklogEndsAfterFourSeconds() {
        tick(true, Target.fixed(2, 10, 1), 2);
        assertThat(widening.applyTo(WIDE).size()).isEqualTo(2);

        List<Integer> allowances = new ArrayList<>();
        for (int i = 0; i < 8; i++) {
            tick(false, Target.fixed(10, 10, 1), 10);
            allowances.add(widening.applyTo(WIDE).backlog().allowance());
        }
        tick(false, Target.fixed(10, 10, 1), 10);

        assertThat(allowances).containsExactly(6, 7, 8, 9, 10, 11, 12, 13);
        assertThat(widening.applyTo(WIDE)).isEqualTo(WIDE);
        assertThat(widening.wanted()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"4, 2", "5, 3", "40, 6"})
    void aLowCeilingLowersTheAllowance(int ceiling, int allowance) {
        tick(true, Target.fixed(2, ceiling, 1), ceiling);

        assertThat(widening.applyTo(WIDE).backlog().allowance()).isEqualTo(allowance);
    }

    @Test
    void onceForgottenItHoldsNobodyBackAndCanStartAgain() {
        tick(true, Target.fixed(2, 10, 1), 2);

        widening.forget();
        assertThat(widening.applyTo(WIDE)).isEqualTo(WIDE);

        tick(true, Target.fixed(3, 10, 1), 3);
        assertThat(widening.applyTo(WIDE).size()).isEqualTo(3);
    }

    private void tick(boolean stalled, Target target, int open) {
        Sample sample = new Sample(0, Duration.ofMillis(500), List.of(), 1, 1, open, open, 0, 0, 0, 0);
        widening.update(stalled, sample, target, Duration.ofSeconds(30));
    }
}
