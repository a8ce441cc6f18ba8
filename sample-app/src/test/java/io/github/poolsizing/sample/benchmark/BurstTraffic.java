package io.github.poolsizing.sample.benchmark;

import io.github.poolsizing.sample.Workload;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Random arrivals that do not wait for answers: half of the capacity, and twice the capacity for 300 ms in every 3 s.
 * Latency counts from when a request was due, so a backlog cannot hide.
 */
record BurstTraffic(Workload workload, int threads, double capacity) implements Traffic {

    private static final double PERIOD_SECONDS = 3;
    private static final double BURST_START = 1;
    private static final double BURST_END = 1.3;

    @Override
    public Figures run(Pool pool, Duration window) throws InterruptedException {
        // The same seed each time gives every pool the same arrivals.
        Random random = new Random(1);
        ExecutorService workers = Executors.newFixedThreadPool(threads);
        Tally tally = new Tally();
        long start = System.nanoTime();
        for (double at = 0; at < window.toMillis() / 1e3; at += random.nextExponential() / rate(at)) {
            long due = start + (long) (at * 1e9);
            while (System.nanoTime() - due < 0) {
                LockSupport.parkNanos(due - System.nanoTime());
            }
            workers.execute(() -> tally.serve(pool, workload, due));
        }
        workers.shutdown();
        if (!workers.awaitTermination(2, TimeUnit.MINUTES)) {
            workers.shutdownNow();
            throw new IllegalStateException("Requests were still unanswered 2 minutes after the last had arrived");
        }
        return tally.take();
    }

    private double rate(double second) {
        double phase = second % PERIOD_SECONDS;
        return phase >= BURST_START && phase < BURST_END ? capacity * 2 : capacity / 2;
    }
}
