package io.github.poolsizing.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.poolsizing.fleet.AdviseBorrows.Permit;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AdviseBorrowsTest {

    /** Times are in milliseconds. The last census was 2 s ago, or there was none where its hold is empty. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(textBlock = """
            # case,                    open, idle, waiting, max, minIdle, timeout, hold, unused for, permit
            one stays idle,              10,    2,  0, 10, 10,   250, 5000,    0, IDLE_CONNECTION
            a quick turn,                10,    0, 30, 10, 10,   250,    2,    0, TURN_IN_QUEUE
            a turn near the timeout,     10,    0, 30, 10, 10,   250,   60,    0, NONE
            after one slow turn,         10,    0, 30, 10, 10, 30000,  700,    0, TURN_IN_QUEUE
            after a very slow turn,      10,    0, 30, 10, 10, 30000, 1300,    0, NONE
            a first turn,                10,    0, 30, 10, 10, 30000,     ,    0, TURN_IN_QUEUE
            a first turn that may hang,  10,    0, 30, 10, 10,  1000,     ,    0, NONE
            a pool that fills anyway,     3,    0, 17, 10, 10, 30000,    2,    0, TURN_IN_QUEUE
            a turn that would open one,   3,    0,  0, 10,  2, 30000,    2,    0, NONE
            a pool that is to drain,      3,    3,  0, 10,  0, 30000,    2, 9000, NONE
            the only one while busy,      1,    1,  0, 10,  0, 30000,     ,  100, NONE
            the only one while quiet,     1,    1,  0, 10,  0,   250,     ,  600, IDLE_CONNECTION
            the only one again,           1,    1,  0,  1,  1, 30000,    2, 9000, NONE
            the only one that can be,     1,    1,  0,  1,  1,   250,     , 9000, NONE
            none open,                    0,    0,  0, 10,  0, 30000,     , 9000, NONE
            """)
    void permits(
            String name,
            int open,
            int idle,
            int waiting,
            int maximum,
            int minimumIdle,
            long timeout,
            Long hold,
            long unusedFor,
            Permit expected) {
        AdviseBorrows borrows = new AdviseBorrows(-Duration.ofMillis(unusedFor).toNanos());
        if (hold != null) {
            borrows.held(Duration.ofMillis(hold), -Duration.ofSeconds(2).toNanos());
        }
        var pool = new AdviseBorrows.Pool(open, idle, waiting, maximum, minimumIdle, Duration.ofMillis(timeout));

        assertThat(borrows.permit(pool, 0)).isEqualTo(expected);
    }

    @Test
    void anHourOfSlowReadingsOnIdleConnectionsDoesNotDelayTheFirstTurn() {
        AdviseBorrows borrows = new AdviseBorrows(0);
        for (int second = 0; second <= 3600; second += 2) {
            borrows.held(Duration.ofMillis(150), Duration.ofSeconds(second).toNanos());
        }
        var busy = new AdviseBorrows.Pool(10, 0, 30, 10, 10, Duration.ofSeconds(30));

        assertThat(borrows.permit(busy, Duration.ofSeconds(3603).toNanos())).isEqualTo(Permit.TURN_IN_QUEUE);
    }

    @Test
    void aQuickReadingDoesNotPayForASlowTurn() {
        AdviseBorrows borrows = new AdviseBorrows(0);
        borrows.held(Duration.ofSeconds(3), 0);
        borrows.held(Duration.ofMillis(1), Duration.ofSeconds(2).toNanos());
        var busy = new AdviseBorrows.Pool(10, 0, 30, 10, 10, Duration.ofSeconds(30));

        assertThat(borrows.permit(busy, Duration.ofSeconds(4).toNanos())).isEqualTo(Permit.NONE);
    }

    @ParameterizedTest
    @ValueSource(ints = {5, 200, 3000})
    void turnsTakeATwentiethOfAConnectionOverTenMinutes(int holdMillis) {
        AdviseBorrows borrows = new AdviseBorrows(0);
        var busy = new AdviseBorrows.Pool(10, 0, 30, 10, 10, Duration.ofSeconds(30));
        Duration hold = Duration.ofMillis(holdMillis);
        Duration held = Duration.ZERO;
        for (long now = 0; now < Duration.ofMinutes(10).toNanos(); now += 1_000_000) {
            if (borrows.permit(busy, now) == Permit.TURN_IN_QUEUE) {
                now += hold.toNanos();
                borrows.held(hold, now);
                held = held.plus(hold);
            }
        }

        assertThat(held)
                .isBetween(Duration.ofSeconds(29), Duration.ofSeconds(31).plus(hold));
    }
}
