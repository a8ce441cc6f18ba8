package io.github.poolsizing.sizing;

import java.math.BigDecimal;
import java.time.Duration;

/**
 * What a database server says of itself.
 *
 * @param cores the cores it may run on
 * @param limit its connection limit
 * @param reserved the slots within that limit which it keeps from ordinary roles
 * @param roleLimit the limit of the role that the pool logs in as; unknown where there is none
 * @param databaseLimit the limit of the pool's database; unknown where there is none
 * @param idleTimeout after how long it closes an idle connection; unknown where it never does
 */
public record Server(
        Input<BigDecimal> cores,
        Input<Integer> limit,
        Input<Integer> reserved,
        Input<Integer> roleLimit,
        Input<Integer> databaseLimit,
        Input<Duration> idleTimeout) {

    public static Server unknown(String why) {
        return new Server(
                Input.unknown(why),
                Input.unknown(why),
                Input.unknown(why),
                Input.unknown(why),
                Input.unknown(why),
                Input.unknown(why));
    }
}
