package io.github.poolsizing.gate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.poolsizing.fixture.Crowd;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ChildLaneTest {

    private static final String PARENT = "http-";
    private static final String CHILD = "task-";

    private final Gate gate = new Gate();
    private final List<Lease> out = new CopyOnWriteArrayList<>();
    private final List<Thread> callers = new CopyOnWriteArrayList<>();

    @BeforeEach
    void nameTheParents() {
        gate.parentsAre(Set.of(new Family(PARENT, ChildLaneTest.class.getName() + ".borrow", "")));
    }

    @AfterEach
    void sendAway() {
        gate.close();
    }

    @Test
    void theLaneTakesNothingThatIsKeptBackForNesting() {
        gate.limit(new Limits(4, 4, 2).withLane());
        arrive(PARENT, 3);
        arrive(CHILD, 1);

        assertThat(holders()).containsExactly(PARENT, PARENT, CHILD);
        assertThat(gate.admitted()).isEqualTo(3);
    }

    @Test
    void aBacklogOfChildrenLeavesParentsTheirHalf() {
        gate.limit(new Limits(4, 5, 1).withLane());
        arrive(PARENT, 14);
        arrive(CHILD, 14);

        List<String> served = new ArrayList<>();
        for (int i = 0; i < 16; i++) {
            served.add(holders().get(0));
            gate.release(out.remove(0));
            await().pollInterval(Duration.ofMillis(2)).until(() -> out.size() == gate.admitted());
        }

        assertThat(served.subList(8, 16)).filteredOn(PARENT::equals).hasSizeBetween(3, 5);
    }

    @Test
    void aChildGetsPastOneThatHasStoppedTheLane() {
        gate.limit(new Limits(2, 4, 1).withLane());
        arrive(PARENT, 3);
        arrive(CHILD, 3);

        await().until(() -> gate.read().waiting() == 2 && out.size() == 4);
        assertThat(holders()).containsExactly(PARENT, PARENT, CHILD, CHILD);
    }

    @Test
    void theStartersOwnTurnComesBeforeABacklogOfChildren() {
        gate.limit(new Limits(2, 3, 1).withLane());
        arrive(PARENT, 2);
        arrive(CHILD, 3);
        Crowd own = Crowd.of(1, 1, () -> {
            callers.add(Thread.currentThread());
            gate.acquireOwn(Duration.ofSeconds(5));
        });
        await().until(() -> callers.size() == 6 && callers.get(5).getState() == Thread.State.TIMED_WAITING);

        gate.release(out.get(2));

        assertThat(own.finish().failures()).isEmpty();
    }

    /** One by one, each until it holds a lease or has said what it is. */
    private void arrive(String executor, int count) {
        for (int i = 0; i < count; i++) {
            Thread caller = new Thread(this::borrow, executor + i);
            callers.add(caller);
            caller.start();
            await().pollInterval(Duration.ofMillis(2))
                    .until(() -> !caller.isAlive() || caller.getState() == Thread.State.TIMED_WAITING);
        }
    }

    private void borrow() {
        try {
            out.add(gate.acquire(TimeUnit.SECONDS.toNanos(30)));
        } catch (Refusal | InterruptedException sentAway) {
            // The test is over.
        }
    }

    private List<String> holders() {
        return out.stream()
                .map(lease -> lease.thread().getName().replaceAll("\\d", ""))
                .toList();
    }
}
