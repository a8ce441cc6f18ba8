package io.github.poolsizing.gate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.awaitility.Awaitility.await;

import io.github.poolsizing.fixture.Crowd;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class GateTest {

    private static final long PATIENT = TimeUnit.SECONDS.toNanos(30);
    private static final long HASTY = TimeUnit.MILLISECONDS.toNanos(20);

    private final Gate gate = new Gate();
    private final AtomicInteger inside = new AtomicInteger();
    private final AtomicInteger most = new AtomicInteger();

    static LongStream seeds() {
        return LongStream.range(0, 12);
    }

    @Test
    void servesInOrderOfArrival() throws Exception {
        gate.limit(new Limits(1, 1, 1));
        Lease first = gate.acquire(PATIENT);
        List<Integer> served = new CopyOnWriteArrayList<>();
        for (int i = 0; i < 20; i++) {
            int number = i;
            Crowd.of(1, 1, () -> {
                Lease lease = gate.acquire(PATIENT);
                served.add(number);
                gate.release(lease);
            });
            awaitWaiting(i + 1);
        }
        gate.release(first);
        await().until(() -> served.size() == 20);
        assertThat(served).isEqualTo(IntStream.range(0, 20).boxed().toList());
    }

    @Test
    void aRaiseServesWaitersAndACutAppliesToTheNextReturn() throws Exception {
        gate.limit(new Limits(1, 9, 1));
        List<Lease> out = new CopyOnWriteArrayList<>();
        Crowd.of(5, 1, () -> out.add(gate.acquire(PATIENT)));
        awaitWaiting(4);

        gate.limit(new Limits(4, 9, 1));
        assertThat(gate.admitted()).isEqualTo(4);

        await().until(() -> out.size() == 4);
        gate.limit(new Limits(2, 9, 1));
        gate.release(out.get(0));
        gate.release(out.get(1));
        assertThat(gate.waiting()).isEqualTo(1);
        gate.release(out.get(2));
        assertThat(gate.waiting()).isZero();
        assertThat(gate.admitted()).isEqualTo(2);
        assertThat(gate.read().peak()).isEqualTo(4);
    }

    @Test
    void theStartersOwnTurnComesFirstAndIsNotCounted() throws Exception {
        gate.limit(new Limits(1, 1, 1));
        Lease held = gate.acquire(PATIENT);
        Crowd application = Crowd.of(1, 1, () -> nest(1));
        awaitWaiting(1);
        List<Thread> asking = new CopyOnWriteArrayList<>();
        Crowd own = Crowd.of(1, 1, () -> {
            asking.add(Thread.currentThread());
            Lease lease = gate.acquireOwn(Duration.ofSeconds(30));
            assertThat(application.done()).isZero();
            gate.release(lease);
        });
        await().until(() -> !asking.isEmpty() && asking.get(0).getState() == Thread.State.TIMED_WAITING);
        assertThat(gate.waiting()).isEqualTo(1);
        gate.release(held);
        assertThat(own.finish().failures()).isEmpty();
        assertThat(application.finish().done()).isEqualTo(1);
    }

    @Test
    void undeclaredNestingGoesOneAboveTheSize() {
        gate.limit(new Limits(4, 20, 1));
        assertThat(stallOf(4).failures()).isEmpty();
        assertThat(most).hasValue(5);
        assertThat(gate.nesting()).isEqualTo(2);

        most.set(0);
        assertThat(Crowd.of(30, 50, () -> nest(2)).finish().failures()).isEmpty();
        assertThat(most.get()).isLessThanOrEqualTo(5);
    }

    @Test
    void oneDeepRequestDoesNotNarrowAPoolWhoseCeilingHasRoom() throws Exception {
        gate.limit(new Limits(5, 20, 1));
        nest(5);
        assertThat(Crowd.of(6, 1, () -> gate.acquire(HASTY)).finish().done()).isEqualTo(5);
    }

    @Test
    void thoseAdmittedBeforeACutFinishTheirNesting() {
        gate.limit(new Limits(20, 20, 2));
        CyclicBarrier allHoldOne = new CyclicBarrier(19, () -> gate.limit(new Limits(5, 5, 2)));
        assertThat(stallOf(19, allHoldOne).failures()).isEmpty();
        assertThat(most.get()).isLessThanOrEqualTo(20);
    }

    @Test
    void aDeadlockAtTheCeilingCostsOneRequestAndNoTimeout() {
        gate.limit(new Limits(4, 4, 1));
        Crowd crowd = stallOf(4);
        assertThat(crowd.done()).isEqualTo(3);
        assertThat(crowd.failures())
                .singleElement()
                .extracting(failure -> ((Refusal) failure).kind())
                .isEqualTo(Refusal.Kind.DEADLOCKED);
        assertThat(most).hasValue(4);
    }

    @Test
    void aLeakIsNotNestingAndDoesNotReachTheCeiling() throws Exception {
        gate.limit(new Limits(2, 40, 1));
        for (int i = 0; i < 10; i++) {
            gate.acquire(PATIENT);
        }
        assertThatExceptionOfType(Refusal.class).isThrownBy(() -> gate.acquire(PATIENT));
        assertThat(gate.nesting()).isEqualTo(1);
    }

    @Test
    void borrowingForOtherThreadsIsNeitherNestingNorADeadlock() throws Exception {
        gate.limit(new Limits(2, 2, 1));
        List<Lease> out = List.of(gate.acquire(PATIENT), gate.acquire(PATIENT));
        Crowd.of(
                        1,
                        1,
                        () -> out.forEach(lease -> {
                            lease.touch();
                            gate.release(lease);
                        }))
                .finish();
        assertThat(gate.nesting()).isEqualTo(1);

        gate.acquire(PATIENT);
        gate.acquire(PATIENT);
        assertThatExceptionOfType(Refusal.class)
                .isThrownBy(() -> gate.acquire(TimeUnit.MILLISECONDS.toNanos(600)))
                .extracting(Refusal::kind)
                .isEqualTo(Refusal.Kind.TIMED_OUT);
    }

    @Test
    void forgottenNestingFreesTheConnectionsKeptBack() throws Exception {
        Limits limits = new Limits(3, 3, 1);
        gate.limit(limits);
        nest(3);
        assertThat(Crowd.of(3, 1, () -> gate.acquire(HASTY)).finish().done()).isEqualTo(1);

        gate.forgetNesting(Duration.ZERO);
        gate.limit(limits);
        assertThat(Crowd.of(3, 1, () -> gate.acquire(HASTY)).finish().done()).isEqualTo(2);
    }

    @Test
    void closingWakesTheWaiters() throws Exception {
        gate.limit(new Limits(1, 1, 1));
        gate.acquire(PATIENT);
        Crowd crowd = Crowd.of(3, 1, () -> nest(1));
        awaitWaiting(3);
        gate.close();
        assertThat(crowd.finish().failures())
                .extracting(failure -> ((Refusal) failure).kind())
                .containsExactly(Refusal.Kind.CLOSED, Refusal.Kind.CLOSED, Refusal.Kind.CLOSED);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void declaredNestingFinishesOnAnySizeOfAtLeastItsDepth(long seed) {
        Random random = new Random(seed);
        int depth = 1 + random.nextInt(4);
        int size = depth + random.nextInt(4);
        gate.limit(new Limits(size, size, depth));

        Crowd crowd = Crowd.of(24, 200, () -> nest(1 + random.nextInt(depth))).finish();

        assertThat(crowd.failures()).isEmpty();
        assertThat(most.get()).isLessThanOrEqualTo(size);
        assertThat(gate.read().peak()).isBetween(most.get(), size);
        assertThat(gate.admitted()).isZero();
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void resizesTimeoutsAndInterruptsLoseNoTurn(long seed) {
        Random random = new Random(seed);
        gate.limit(new Limits(3, 6, 1));
        Crowd callers = Crowd.of(16, () -> {
            Lease lease = gate.acquire(random.nextBoolean() ? PATIENT : random.nextInt(200_000));
            enter();
            inside.decrementAndGet();
            gate.release(lease);
            gate.release(lease);
        });
        try (callers) {
            while (callers.done() < 5_000) {
                gate.limit(new Limits(1 + random.nextInt(6), 6, 1));
                if (random.nextInt(20) == 0) {
                    callers.interrupt();
                }
                Thread.yield();
            }
        }
        assertThat(most.get()).isLessThanOrEqualTo(6);
        assertThat(gate.admitted()).isZero();
        assertThat(gate.waiting()).isZero();
        gate.limit(new Limits(6, 6, 1));
        assertThat(Crowd.of(7, 1, () -> gate.acquire(HASTY)).finish().done()).isEqualTo(6);
    }

    /** Every thread takes one, and only then does each ask for a second. */
    private Crowd stallOf(int threads) {
        return stallOf(threads, new CyclicBarrier(threads));
    }

    private Crowd stallOf(int threads, CyclicBarrier allHoldOne) {
        return Crowd.of(threads, 1, () -> {
                    Lease outer = gate.acquire(PATIENT);
                    enter();
                    try {
                        allHoldOne.await();
                        nest(1);
                    } finally {
                        inside.decrementAndGet();
                        gate.release(outer);
                    }
                })
                .finish();
    }

    private void nest(int depth) throws Exception {
        List<Lease> held = new ArrayList<>();
        for (int i = 0; i < depth; i++) {
            held.add(0, gate.acquire(PATIENT));
            enter();
        }
        for (Lease lease : held) {
            inside.decrementAndGet();
            gate.release(lease);
        }
    }

    private void enter() {
        most.accumulateAndGet(inside.incrementAndGet(), Math::max);
        Thread.yield();
    }

    private void awaitWaiting(int count) {
        await().pollInterval(Duration.ofMillis(2)).until(() -> gate.waiting() == count);
    }
}
