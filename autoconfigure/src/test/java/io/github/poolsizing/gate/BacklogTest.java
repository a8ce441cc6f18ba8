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
    void itKeepsToItsShareWhileLaterCallersGetPast() {
        gate.limit(new Limits(2, 10, 1));
        Crowd early = arrive(12);
        await().until(() -> early.done() == 2 && gate.waiting() == 10);

        gate.limit(new Limits(10, 10, 1).with(new Backlog(System.nanoTime(), 3)));
        early.awaitDone(3);
        assertThat(arrive(2).finish().done()).isEqualTo(2);
        assertThat(gate.waiting()).isEqualTo(9);

        gate.release(out.get(0));
        assertThat(gate.waiting()).isEqualTo(8);

        gate.limit(new Limits(10, 10, 1));
        assertThat(gate.admitted()).isEqualTo(10);
    }

    private Crowd arrive(int callers) {
        return Crowd.of(callers, 1, () -> out.add(gate.acquire(TimeUnit.SECONDS.toNanos(30))));
    }
}
