package io.github.poolsizing.dropin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.poolsizing.fixture.App;
import io.github.poolsizing.fixture.Crowd;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.io.TempDir;

@EnabledForJreRange(min = JRE.JAVA_21, disabledReason = "Virtual threads need Java 21; .ci/run runs this on 21 and 25")
class VirtualThreadsTest extends DropInFixture {

    private static final int CALLERS = 5000;
    private static final int CEILING = 20;

    private final Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
    private final AtomicInteger served = new AtomicInteger();

    @Test
    void thousandsOfCallersParkAtTheGateAndAreAllServed(@TempDir Path folder) throws Exception {
        try (App app = start(
                                "poolsizing.database.cores=10",
                                "poolsizing.max-size=" + CEILING,
                                "spring.datasource.hikari.connection-timeout=100000")
                        .warm();
                Recording recording = new Recording()) {
            await().until(() -> database.connections() == CEILING);
            query(app.pool()); // loads its classes
            recording
                    .enable("jdk.VirtualThreadPinned")
                    .withThreshold(Duration.ZERO)
                    .withStackTrace();
            recording.start();

            try (Crowd holders = Crowd.holding(CEILING, app.pool()).awaitDone(CEILING)) {
                List<Thread> callers = call(app.pool());
                await().atMost(Duration.ofMinutes(1)).until(() -> app.usage().waiting() == CALLERS);
                await().until(() -> callers.stream().allMatch(VirtualThreadsTest::parked));
                long before = carrierNanos();
                await().during(Duration.ofSeconds(1)).until(() -> served.get() == 0);
                assertThat(Duration.ofNanos(carrierNanos() - before))
                        .as("CPU spent in a second of waiting, where one spinning carrier would spend all of it")
                        .isLessThan(Duration.ofMillis(200));
                assertThat(holders.failures()).isEmpty();
            }

            await().atMost(Duration.ofMinutes(1)).until(() -> served.get() + failures.size() == CALLERS);
            assertThat(failures).isEmpty();
            assertThat(app.usage().peak()).isEqualTo(CEILING);
            recording.dump(folder.resolve("pins.jfr"));
            assertThat(RecordingFile.readAllEvents(folder.resolve("pins.jfr")))
                    .filteredOn(pin -> !linking(pin))
                    .isEmpty();
        }
    }

    /** By reflection, because the tests are compiled for Java 17. */
    private List<Thread> call(DataSource pool) throws ReflectiveOperationException {
        var start = Thread.class.getMethod("startVirtualThread", Runnable.class);
        Runnable request = () -> {
            try {
                query(pool);
                served.incrementAndGet();
            } catch (RuntimeException | AssertionError e) {
                failures.add(e);
            }
        };
        List<Thread> callers = new ArrayList<>();
        while (callers.size() < CALLERS) {
            callers.add((Thread) start.invoke(null, request));
        }
        return callers;
    }

    private static boolean parked(Thread thread) {
        return thread.getState() == Thread.State.TIMED_WAITING || thread.getState() == Thread.State.WAITING;
    }

    private static long carrierNanos() {
        List<Thread> carriers = Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getClass().getSimpleName().equals("CarrierThread"))
                .toList();
        assertThat(carriers).isNotEmpty();
        return carriers.stream()
                .mapToLong(thread -> ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId()))
                .sum();
    }

    /**
     * The JVM pins whoever waits for a class to be loaded or initialised, or for a call to be linked: once, and in any code.
     * A wait for a lock of the JVM's own shows as a failure to preempt, with none of its frames.
     */
    private static boolean linking(RecordedEvent pin) {
        String reason = pin.hasField("pinnedReason") ? pin.getString("pinnedReason") : "";
        return reason.contains("initialization")
                || reason.contains("preempt failed")
                || pin.getStackTrace().getFrames().stream()
                        .map(RecordedFrame::getMethod)
                        .anyMatch(method -> method.getName().equals("<clinit>")
                                || method.getName().equals("loadClass")
                                || method.getType().getName().equals("java.lang.invoke.MethodHandleNatives"));
    }
}
