package io.github.poolsizing.sample.benchmark;

import java.time.Duration;

/**
 * Lets the compiler finish what the start of an application, or the last load, has left it. On one core it gets a large
 * share beside few busy threads and hardly any beside many, so its backlog would count against the smaller pool.
 */
final class QuietJvm {

    private static final Duration STEP = Duration.ofMillis(150);
    private static final Duration IDLE_USE = STEP.dividedBy(5);
    private static final int MOST_STEPS = 100;

    private QuietJvm() {}

    static void await() throws InterruptedException {
        for (int step = 0; step < MOST_STEPS; step++) {
            Duration before = used();
            Thread.sleep(STEP.toMillis());
            if (used().minus(before).compareTo(IDLE_USE) < 0) {
                return;
            }
        }
    }

    private static Duration used() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    }
}
