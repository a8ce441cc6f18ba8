package io.github.poolsizing.control;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** One trial that shows a gain where there is none must not stand for long. */
class NoisyTrialTest {

    private static final Holds HOLDS = new Holds(1000, 10, 0.1, 0, 0, 60, 60);

    @Test
    void laterTrialsOutweighTheOneThatLedToAMove() {
        Search search = Search.FRESH.with(trial(0.9), HOLDS).moved(8, 10);
        assertThat(search.clearGain().orElseThrow()).isGreaterThan(0.8);

        search = search.with(trial(0), HOLDS).with(trial(0), HOLDS);

        assertThat(search.clearGain().orElseThrow()).isLessThan(0.35);
    }

    @Test
    void aPoolAtItsCeilingRestsOnlyAfterASecondTrial() {
        Search once = Search.FRESH.with(trial(0.9), HOLDS);

        assertThat(once.settled(false)).isFalse();
        assertThat(once.with(trial(0.9), HOLDS).settled(false)).isTrue();
    }

    private static Trial.Result trial(double gain) {
        return new Trial.Result(8, 100, 10, 100, gain, Math.log(10.0 / 8), 0.01, 0);
    }
}
