package io.github.poolsizing.sample.benchmark;

import io.github.poolsizing.sample.ClosedLoop;
import io.github.poolsizing.sample.Workload;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;

/** A fixed number of threads that are always either waiting for a connection or using one. */
record ClosedTraffic(Workload workload, int threads) implements Traffic {

    /** Not measured: the threads start and the queue forms. */
    private static final Duration RAMP = Duration.ofMillis(300);

    @Override
    public Figures run(Pool pool, Duration window) throws InterruptedException {
        return runAfter(pool, RAMP, window);
    }

    /** Goes from the warm-up into the window without a pause. */
    Figures runAfter(Pool pool, Duration warmup, Duration window) throws InterruptedException {
        return runAfter(pool, workload, warmup, Duration.ZERO, window);
    }

    /** Runs an earlier workload, changes to this one without a pause, and measures once a delay has passed. */
    Figures runAfter(Pool pool, Workload earlier, Duration earlierTime, Duration delay, Duration window)
            throws InterruptedException {
        Tally tally = new Tally();
        AtomicReference<Workload> current = new AtomicReference<>(earlier);
        Duration limit = earlierTime.plus(delay).plus(window).plusMinutes(1);
        ClosedLoop loop = new ClosedLoop(threads, limit, () -> tally.serve(pool, current.get(), System.nanoTime()));
        try {
            Thread.sleep(earlierTime.toMillis());
            current.set(workload);
            Thread.sleep(delay.toMillis());
            tally.take();
            Thread.sleep(window.toMillis());
            return tally.take();
        } finally {
            loop.stop();
        }
    }
}
