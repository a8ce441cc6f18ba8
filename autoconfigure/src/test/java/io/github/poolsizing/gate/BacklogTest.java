package io.github.poolsizing.gate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.poolsizing.fixture.Crowd;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class BacklogTest {

    private final Gate gate = new Gate();
    private final List<Lease> out = new CopyOnWriteArrayList<>();

    @AfterEach
    void sendAway() {
        gate.close();
    }

    @Test
    void itLeavesRoomForAChildEachWhileLaterCallersGetPast() {
        Crowd early = widenAfterAStallOf(2);

        early.awaitDone(4);
        assertThat(gate.admitted()).isEqualTo(4);
        assertThat(arrive(2).finish().done()).isEqualTo(2);
        assertThat(gate.waiting()).isEqualTo(8);

        gate.limit(new Limits(10, 10, 1));
        assertThat(gate.admitted()).isEqualTo(10);
    }

    @Test
    void itGivesWayToLaterCallersAndTakesUpWhatTheyLeave() {
        Crowd early = widenAfterAStallOf(2).awaitDone(4);
        arrive(2).finish();

        release(0, 2);
        assertThat(gate.waiting()).isEqualTo(8);

        release(4, 6);
        early.awaitDone(5);
        assertThat(gate.admitted()).isEqualTo(3);
    }

    @Test
    void oneAtATimeEntersHoweverManyHoldFromBefore() {
        Crowd early = widenAfterAStallOf(7).awaitDone(8);
        assertThat(gate.admitted()).isEqualTo(8);

        release(7, 8);
        early.awaitDone(9);
        assertThat(gate.admitted()).isEqualTo(8);
    }

    private Crowd widenAfterAStallOf(int size) {
        gate.limit(new Limits(size, 10, 1));
        Crowd early = arrive(size + 10);
        await().until(() -> early.done() == size && gate.waiting() == 10);
        gate.limit(new Limits(10, 10, 1).with(new Backlog(System.nanoTime(), 6)));
        return early;
    }

    private void release(int from, int to) {
        List.copyOf(out).subList(from, to).forEach(gate::release);
    }

    private Crowd arrive(int callers) {
        return Crowd.of(callers, 1, () -> out.add(gate.acquire(TimeUnit.SECONDS.toNanos(30))));
    }
}
