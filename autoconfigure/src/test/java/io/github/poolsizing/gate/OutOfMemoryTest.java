package io.github.poolsizing.gate;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.poolsizing.fixture.Program;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** A heap that is full for a moment, in a JVM of its own, must not cost the gate a turn for good. */
class OutOfMemoryTest {

    private static Object[] ballast;
    private static volatile boolean ranOut;
    private static volatile boolean heapFull;

    @Test
    void aWaiterThatRunsOutOfMemoryLeavesNoTurnBehind() {
        try (Program program = Program.java(OutOfMemoryTest.class, "16m")) {
            program.awaitSuccess();

            assertThat(program.log()).contains("ran out: true, admitted: 0, waiting: 0");
        }
    }

    @Test
    void aHolderThatRunsOutOfMemoryAtTheLockStillGivesBackItsTurn() {
        try (Program program = Program.java(ReturnAtTheLock.class, "16m")) {
            program.awaitSuccess();

            assertThat(program.log()).contains("admitted: 0");
        }
    }

    /** The last return after a nested borrow takes the lock, and a wait for that allocates. */
    static final class ReturnAtTheLock {

        private static volatile boolean locked;

        private ReturnAtTheLock() {}

        public static void main(String[] args) throws Exception {
            Gate gate = new Gate(GateClock.SYSTEM, () -> 2, connection -> false);
            gate.limit(GateLimits.fixed(2, 2, 1));
            Lease outer = gate.acquire(1);
            gate.acquire(1).release();
            Thread returning = Thread.currentThread();
            Thread rival = new Thread(() -> gate.admission.locked(() -> {
                // A newer JDK does not throw, but sleeps until the lock is free.
                while (!ranOut && !(heapFull && returning.getState() != Thread.State.RUNNABLE)) {
                    locked = returning.getState() != Thread.State.TERMINATED;
                }
            }));
            rival.start();
            while (!locked) {
                Thread.onSpinWait();
            }

            fillHeap();
            heapFull = true;
            try {
                outer.release();
            } catch (OutOfMemoryError e) {
                ranOut = true;
            }
            ballast = null;
            rival.join();

            System.out.println("ran out: " + ranOut + ", admitted: " + gate.admitted());
        }
    }

    public static void main(String[] args) throws Exception {
        Gate gate = new Gate(GateClock.SYSTEM, () -> 1, connection -> false);
        gate.limit(GateLimits.fixed(1, 1, 1));
        Lease held = gate.acquire(1);
        Thread rehearsal = waiter(gate, Duration.ofMillis(300)); // loads the classes while there is room for them
        rehearsal.join();
        Thread waiter = waiter(gate, Duration.ofSeconds(20));
        while (gate.waiting() == 0) {
            Thread.onSpinWait();
        }

        while (waiter.isAlive()) {
            fillHeap(); // again and again, since what the waiter held during one filling would be enough for it
        }
        ballast = null;
        held.release();

        System.out.println("ran out: " + ranOut + ", admitted: " + gate.admitted() + ", waiting: " + gate.waiting());
    }

    private static Thread waiter(Gate gate, Duration timeout) {
        Thread thread = new Thread(() -> {
            try {
                gate.acquire(TimeUnit.NANOSECONDS.convert(timeout)).release();
            } catch (OutOfMemoryError e) {
                ranOut = true;
            } catch (NotAdmittedException | InterruptedException expected) {
                // The rehearsal times out.
            }
        });
        thread.start();
        return thread;
    }

    private static void fillHeap() {
        for (int length = 1 << 18; length > 0; length /= 8) {
            try {
                while (true) {
                    Object[] more = new Object[length];
                    more[0] = ballast;
                    ballast = more;
                }
            } catch (OutOfMemoryError full) {
                // Smaller pieces may still fit.
            }
        }
    }
}
