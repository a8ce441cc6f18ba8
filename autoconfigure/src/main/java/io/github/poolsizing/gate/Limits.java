package io.github.poolsizing.gate;

/**
 * What a gate may lend.
 *
 * @param size how many at once
 * @param ceiling how many at once when going above the size is the only way out of a deadlock
 * @param connectionsPerThread the nesting for which connections are kept back, unless deeper nesting is seen
 */
public record Limits(int size, int ceiling, int connectionsPerThread) {

    /** For a gate that only counts. */
    public static final Limits NONE = new Limits(1 << 29, 1 << 29, 1);
}
