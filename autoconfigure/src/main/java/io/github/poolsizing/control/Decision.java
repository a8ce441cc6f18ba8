package io.github.poolsizing.control;

import java.util.Locale;

/** A change of size, with a cause for meters and a reason for people. */
public record Decision(int from, int to, Cause cause, String reason) {

    /** What led to a change. */
    public enum Cause {
        FORMULA,
        FLOOR,
        CEILING,
        PEAK,
        QUEUE,
        THROUGHPUT,
        BURSTS,
        LONG_HOLDS,
        OPERATOR;

        public String tag() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
