package io.github.poolsizing.tuning;

import io.github.poolsizing.sizing.Input;

/**
 * The replicas, from the last three censuses. An arrival counts at once. A departure must last, because a replica
 * drops out of sight while it reconnects, and its siblings must not take its share meanwhile.
 */
record Headcount(Input<Integer> latest, int previous, int earlier) {

    static Headcount unknown(String why) {
        return new Headcount(Input.unknown(why), 0, 0);
    }

    Headcount next(Input<Integer> counted) {
        return new Headcount(counted, latest.orElse(0), previous);
    }

    Input<Integer> replicas() {
        return latest.known() ? Input.of(Math.max(latest.get(), Math.max(previous, earlier)), latest.source()) : latest;
    }
}
