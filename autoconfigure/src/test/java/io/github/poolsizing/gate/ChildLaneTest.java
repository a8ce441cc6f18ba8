package io.github.poolsizing.gate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ChildLaneTest {

    private final Gate gate = new Gate();
    private final List<Lease> out = new CopyOnWriteArrayList<>();
    private final List<Thread> callers = new ArrayList<>();

    @AfterEach
    void sendAway() {
        gate.close();
    }

    @Test
    void theLaneTakesNothingThatIsKeptBackForNesting() {
        gate.limit(new Limits(4, 4, 2).withLane());
        arrive("http-", 3);
        gate.parentsAre(Set.of(familyOfLatest()));
        arrive("task-", 2);

        await().until(() -> holders().equals(List.of("http-", "http-", "task-")));
        assertThat(gate.admitted()).isEqualTo(3);
    }

    @Test
    void childrenOvertakeOnlyUntilTheyHoldHalf() {
        gate.limit(new Limits(2, 9, 1));
        arrive("http-", 6);
        Family parents = familyOfLatest();
        arrive("task-", 4);
        gate.parentsAre(Set.of(parents));
        await().until(gate::sawChild);

        for (int size = 3; size <= 6; size++) {
            await().until(() -> callers.stream().noneMatch(caller -> caller.getState() == Thread.State.RUNNABLE));
            gate.limit(new Limits(size, 9, 1));
            await().until(() -> out.size() == gate.admitted());
        }

        assertThat(holders()).containsExactly("http-", "http-", "task-", "task-", "http-", "task-");
    }

    private void arrive(String executor, int count) {
        for (int i = 0; i < count; i++) {
            Thread caller = new Thread(this::borrow, executor + i);
            callers.add(caller);
            caller.start();
            await().pollInSameThread().until(() -> out.size() + gate.waiting() == callers.size());
        }
    }

    private void borrow() {
        try {
            out.add(gate.acquire(TimeUnit.SECONDS.toNanos(30)));
        } catch (Refusal | InterruptedException sentAway) {
            // The test is over.
        }
    }

    private Family familyOfLatest() {
        Thread waiting = callers.get(callers.size() - 1);
        return Family.of(waiting, waiting.getStackTrace());
    }

    private List<String> holders() {
        return out.stream()
                .map(lease -> lease.thread().getName().replaceAll("\\d", ""))
                .toList();
    }
}
