package io.github.poolsizing.failover;

import java.time.Duration;
import java.util.Locale;

/**
 * A failover that a pool has followed.
 *
 * @param from the old server, as it named itself
 * @param recovery from the first refused write, or the old server's last census, until the pool had let go of the old server
 * @param replaced the connections that were retired, those that were aborted included
 * @param aborted those that were closed under a caller
 */
public record Move(String from, String to, Duration recovery, int replaced, int aborted) {

    public String sentence() {
        return String.format(
                Locale.ROOT,
                "The starter followed a failover from %s to %s in %.1f s. It replaced %d connections, and aborted %d"
                        + " of them.",
                from,
                to,
                recovery.toMillis() / 1000.0,
                replaced,
                aborted);
    }

    /** The count of aborted connections may still rise after a move. */
    public boolean sameFailover(Move other) {
        return to.equals(other.to) && recovery.equals(other.recovery);
    }

    Move withAborted(int more) {
        return new Move(from, to, recovery, replaced, aborted + more);
    }
}
