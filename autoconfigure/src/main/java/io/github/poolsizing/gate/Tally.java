package io.github.poolsizing.gate;

import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.DoubleAdder;
import java.util.concurrent.atomic.LongAdder;

/**
 * A gate's figures. Every borrow is counted. Reading the clock costs as much as the rest of the gate together, so above
 * {@link #TIMED_PER_SECOND} only a random sample is timed.
 */
final class Tally {

    private static final int TIMED_PER_SECOND = 20_000;

    final Percentiles waits = new Percentiles();
    final Percentiles holds = new Percentiles();

    private final AtomicInteger peak = new AtomicInteger();
    private final LongAdder queued = new LongAdder();

    private final LongAdder failed = new LongAdder();
    private final LongAdder timed = new LongAdder();
    private final DoubleAdder held = new DoubleAdder();
    private final DoubleAdder heldSquared = new DoubleAdder();

    private volatile long lastReading = System.nanoTime();
    private volatile int timeOneIn = 1;

    boolean shouldTime() {
        int oneIn = timeOneIn;
        return oneIn == 1 || ThreadLocalRandom.current().nextInt(oneIn) == 0;
    }

    /** Whether connections come back so fast that parking a thread would take longer than waiting for one. */
    boolean hurried() {
        return timeOneIn > 4;
    }

    long roughlyNow() {
        return lastReading;
    }

    void admitted(int atOnce) {
        if (atOnce > peak.get()) {
            peak.accumulateAndGet(atOnce, Math::max);
        }
    }

    void queued() {
        queued.increment();
    }

    void returned(Lease lease) {

        if (lease.failed) {
            failed.increment();
        }
        if (lease.timed) {
            long nanos = System.nanoTime() - lease.since;
            double seconds = nanos / 1e9;
            holds.record(nanos);
            held.add(seconds);
            heldSquared.add(seconds * seconds);
            timed.increment();
        }
    }

    /** For one reader at a time, who knows the count of returns. */
    Reading read(long now, long count, List<Double> ages, int waiting) {

        long timedCount = timed.sumThenReset();
        double sum = held.sumThenReset();
        double squares = heldSquared.sumThenReset();
        double perSecond = count * 1e9 / Math.max(now - lastReading, 1_000_000);
        timeOneIn = Math.max(1, Integer.highestOneBit((int) (perSecond / TIMED_PER_SECOND)));
        lastReading = now;
        waits.advance(now);
        holds.advance(now);
        return new Reading(
                ages,
                waiting,
                Math.max(peak.getAndSet(0), ages.size()),
                queued.sumThenReset(),
                count,
                Math.min(count, failed.sumThenReset()),
                timedCount == 0 ? 0 : sum / timedCount,
                sum == 0 ? 0 : squares / sum);
    }
}
