package io.github.poolsizing.gate;

import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;

/** Durations of the last 30 to 60 seconds, to 1%, in four histograms of about 26 kB each. */
public final class Percentiles {

    private static final long LONGEST_MICROS = TimeUnit.HOURS.toMicros(1);
    private static final long HALF_WINDOW = TimeUnit.SECONDS.toNanos(30);

    private final Recorder recorder = new Recorder(LONGEST_MICROS, 2);
    private final Histogram window = new Histogram(LONGEST_MICROS, 2);
    private final Histogram newerHalf = new Histogram(LONGEST_MICROS, 2);
    private Histogram interval = recorder.getIntervalHistogram();
    private long halfStarted = System.nanoTime();

    Percentiles() {}

    void record(long nanos) {
        recorder.recordValue(Math.max(0, Math.min(nanos / 1000, LONGEST_MICROS)));
    }

    public synchronized double millis(double percentile) {
        collect();
        return window.getValueAtPercentile(percentile) / 1000.0;
    }

    synchronized void advance(long now) {
        if (now - halfStarted >= HALF_WINDOW) {
            collect();
            newerHalf.copyInto(window);
            newerHalf.reset();
            halfStarted = now;
        }
    }

    private void collect() {
        interval = recorder.getIntervalHistogram(interval);
        window.add(interval);
        newerHalf.add(interval);
    }
}
