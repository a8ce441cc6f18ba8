package io.github.poolsizing.sample.benchmark;

import io.github.poolsizing.sample.ClosedLoop;
import io.github.poolsizing.sample.Workload;
import java.time.Duration;

/** Threads that are always either waiting for a connection or using one, without a pause until this is closed. */
final class ClosedTraffic implements AutoCloseable {

    /** Ends the load even if nothing closes it. */
    private static final Duration TIME_LIMIT = Duration.ofHours(1);

    private final Tally tally = new Tally();
    private final ClosedLoop loop;
    private volatile Workload workload;

    ClosedTraffic(Pool pool, Workload first, int threads) throws InterruptedException {
        QuietJvm.await();
        workload = first;
        loop = new ClosedLoop(threads, TIME_LIMIT, () -> tally.serve(pool, workload));
    }

    /** Starts a load, measures one window of it, and returns once every request is answered. */
    static Figures run(Pool pool, Workload workload, int threads, Duration delay, Duration window)
            throws InterruptedException {
        try (ClosedTraffic traffic = new ClosedTraffic(pool, workload, threads)) {
            return traffic.measure(delay, window);
        }
    }

    void changeTo(Workload next) {
        workload = next;
    }

    /** Lets the delay pass and measures the window that follows it. */
    Figures measure(Duration delay, Duration window) throws InterruptedException {
        Thread.sleep(delay.toMillis());
        tally.take();
        Thread.sleep(window.toMillis());
        return tally.take();
    }

    @Override
    public void close() {
        try {
            loop.stop();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
