package io.github.poolsizing.database;

import io.github.poolsizing.sizing.Input;
import java.time.Instant;

/**
 * One look at the fleet.
 *
 * @param replicas instances of this service that are connected to the server, this one included
 * @param clock the server's time, which is the one clock that all replicas share
 */
public record Census(Input<Integer> replicas, Input<Instant> clock) {

    public static Census unknown(String why) {
        return new Census(Input.unknown(why), Input.unknown(why));
    }
}
