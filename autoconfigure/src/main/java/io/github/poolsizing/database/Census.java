package io.github.poolsizing.database;

import io.github.poolsizing.sizing.Input;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One look at the fleet.
 *
 * @param replicas instances of this service that are connected to the server, this one included
 * @param clock the server's time, which is the one clock that all replicas share
 * @param activity null where this replica's connections cannot be told from others
 */
public record Census(
        Input<Integer> replicas,
        Input<Instant> clock,
        @Nullable Activity activity) {

    public static Census unknown(String why) {
        return new Census(Input.unknown(why), Input.unknown(why), null);
    }
}
