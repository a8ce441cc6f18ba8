package io.github.poolsizing.tuning;

import io.github.poolsizing.gate.Limits;

/**
 * What a pool is to be set to.
 *
 * @param size what operators see
 * @param limits the gate's
 * @param maximum HikariCP's maximum
 * @param warm its minimum, unless the user set one
 */
record Target(int size, Limits limits, int maximum, int warm) {

    static Target fixed(int size, int ceiling, int connectionsPerThread) {
        return new Target(size, new Limits(size, Math.max(size, ceiling), connectionsPerThread), size, size);
    }

    /** Lends at most {@code limit} and opens connections only on demand. */
    Target cautious(int limit, int ceiling) {
        return new Target(size, new Limits(limit, ceiling, limits.connectionsPerThread()), limit, 1);
    }
}
