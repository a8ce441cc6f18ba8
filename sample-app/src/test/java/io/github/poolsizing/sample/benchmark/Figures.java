package io.github.poolsizing.sample.benchmark;

import java.util.Collection;
import java.util.function.ToDoubleFunction;

/** What was measured in one window. */
record Figures(double throughput, double p99Millis, long failures) {

    static <T> double median(Collection<T> rounds, ToDoubleFunction<T> figure) {
        double[] sorted = rounds.stream().mapToDouble(figure).sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    @Override
    public String toString() {
        return "%.0f/s, p99 %.1f ms, %d failed".formatted(throughput, p99Millis, failures);
    }
}
