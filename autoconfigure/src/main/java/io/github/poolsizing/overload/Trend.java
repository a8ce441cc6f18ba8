package io.github.poolsizing.overload;

import java.util.ArrayDeque;
import java.util.Deque;

/** How a number has changed over the last seconds. It holds one value for each tick of that time. */
final class Trend {

    private record Value(double time, long value) {}

    private final Deque<Value> values = new ArrayDeque<>();
    private final double seconds;

    Trend(double seconds) {
        this.seconds = seconds;
    }

    void add(double time, long value) {
        values.addLast(new Value(time, value));
        while (time - values.getFirst().time > seconds) {
            values.removeFirst();
        }
    }

    /** Whether the latest value is the highest. */
    boolean atPeak() {
        return values.stream().allMatch(each -> each.value <= values.getLast().value);
    }

    long change() {
        return values.isEmpty() ? 0 : values.getLast().value - values.getFirst().value;
    }
}
