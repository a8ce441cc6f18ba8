package io.github.poolsizing.gate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.poolsizing.fixture.Program;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.core.task.VirtualThreadTaskExecutor;

class RetryingLockTest {

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anInterruptedWaiterGetsTheLockAndKeepsItsFlag(boolean before) throws Exception {
        RetryingLock lock = new RetryingLock();
        FutureTask<Boolean> waiter = new FutureTask<>(() -> {
            if (before) {
                Thread.currentThread().interrupt();
            }
            lock.lock();
            lock.unlock();
            return Thread.interrupted();
        });
        lock.lock();
        try {
            Thread thread = new Thread(waiter);
            thread.start();
            await().until(lock::hasQueuedThreads);
            if (!before) {
                thread.interrupt();
                await().until(() -> !thread.isInterrupted());
            }
        } finally {
            lock.unlock();
        }

        assertThat(waiter.get(20, TimeUnit.SECONDS)).isTrue();
    }

    @Test
    @EnabledForJreRange(
            min = JRE.JAVA_21,
            disabledReason = "Virtual threads need Java 21; .ci/run runs this on 21 and 25")
    void aPinnedCallerBehindOneWithoutACarrierDoesNotLockTheGate() {
        try (Program program = Program.java(OneCarrier.class, "64m")) {
            program.awaitSuccess();
        }
    }

    static final class OneCarrier {

        private static final Gate GATE = new Gate(GateClock.SYSTEM, () -> 1, connection -> false);

        private OneCarrier() {}

        public static void main(String[] arguments) {
            System.setProperty("jdk.virtualThreadScheduler.parallelism", "1");
            List<Thread> callers = new ArrayList<>();
            GATE.admission.locked(() -> {
                callers.add(startAndAwaitParking(GATE::hardLimit));
                callers.add(startAndAwaitParking(Pinning::initialise));
            });

            await().until(() -> callers.stream().noneMatch(Thread::isAlive));
            assertThat(Pinning.LIMIT).isEqualTo(GATE.hardLimit());
        }

        private static Thread startAndAwaitParking(Runnable task) {
            Thread thread =
                    new VirtualThreadTaskExecutor().getVirtualThreadFactory().newThread(task);
            thread.start();
            await().until(() -> thread.getState().name().endsWith("WAITING"));
            return thread;
        }
    }

    /** A class's initialiser pins its thread on every version of Java. */
    private static final class Pinning {

        static final int LIMIT = OneCarrier.GATE.hardLimit();

        static void initialise() {}
    }
}
