package io.github.poolsizing.sample.benchmark;

import java.time.Duration;

/**
 * A contender beside a fixed pool that was measured directly after it. That cancels most of a drift in the machine's
 * speed, and the luck that made a size win its sweep. The fixed pool cannot go first as well: a pause in the contender's
 * load would look to it like traffic that comes in bursts.
 *
 * @param connections the contender's, as the server counts them
 */
record Comparison(Figures contender, Figures fixed, int fixedSize, int size, int connections) {

    /** Takes the figures of the contender's window that has just ended, and gives the fixed pool a window alike. */
    static Comparison of(Figures figures, Pool contender, Pool fixed, Traffic traffic, Duration window, Testbed testbed)
            throws InterruptedException {
        int size = contender.size();
        int connections = testbed.contenderConnections();
        return new Comparison(figures, traffic.run(fixed, window), fixed.size(), size, connections);
    }

    double throughputRatio() {
        return contender.throughput() / fixed.throughput();
    }

    double p99Ratio() {
        return contender.p99Millis() / fixed.p99Millis();
    }

    @Override
    public String toString() {
        return "%s, size %d, %d connections | fixed %d: %s | throughput x%.2f, p99 x%.2f"
                .formatted(contender, size, connections, fixedSize, fixed, throughputRatio(), p99Ratio());
    }
}
