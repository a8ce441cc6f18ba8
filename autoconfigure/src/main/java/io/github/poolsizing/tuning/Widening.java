package io.github.poolsizing.tuning;

import io.github.poolsizing.control.Sample;
import io.github.poolsizing.gate.Backlog;
import io.github.poolsizing.gate.Limits;
import io.github.poolsizing.sizing.Sizing;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Ends a stall whose children cannot be told from their parents, as when an endpoint calls itself. Such a service needs
 * more connections than it has parents at once, and HikariCP's default is what it would have had.
 *
 * <p>The parents who queued during the stall would take all of the new connections. So they are let in a few at a time,
 * and their children, who arrive later, get past them.
 */
final class Widening {

    /** Opening connections takes a while, and whoever is let in meanwhile would only queue inside HikariCP. */
    private static final Duration LONGEST_OPENING = Duration.ofSeconds(1);

    /** In tenths of the new size. What is left absorbs the chance bunching of later parents. */
    private static final int FIRST_ALLOWANCE = 6;

    /** The allowance grows by a tenth this often, since the backlog's calls may just be slow. */
    private static final Duration STEP = Duration.ofMillis(500);

    private static final Duration LONGEST_BACKLOG = Duration.ofSeconds(4);

    private final Duration remember;
    private Duration remaining = Duration.ZERO;
    private int oldSize;
    private boolean opening;
    private @Nullable Backlog backlog;
    private Duration age = Duration.ZERO;
    private Duration openedAt = Duration.ZERO;

    Widening(Duration remember) {
        this.remember = remember;
    }

    void update(boolean stalled, Sample sample, Target target, Duration connectionTimeout) {
        int usual = Math.min(Sizing.HIKARI_DEFAULT, target.limits().ceiling());
        if (stalled && !wanted() && target.size() < usual) {
            oldSize = target.size();
            opening = true;
            backlog = null;
            age = Duration.ZERO;
        }
        remaining = stalled ? remember : wanted() ? remaining.minus(sample.elapsed()) : Duration.ZERO;
        if (!opening && backlog == null) {
            return;
        }
        age = age.plus(sample.elapsed());
        if (age.compareTo(connectionTimeout.dividedBy(2)) >= 0) {
            // Nobody is to time out beside idle connections.
            opening = false;
            backlog = null;
        } else if (backlog != null) {
            backlog = after(age.minus(openedAt), backlog.arrivedBefore(), usual);
        } else if (sample.open() >= usual || age.compareTo(LONGEST_OPENING) >= 0) {
            opening = false;
            openedAt = age;
            backlog = after(Duration.ZERO, System.nanoTime(), usual);
        }
    }

    /** Holds nobody back any more, and takes the next stall for the first. */
    void forget() {
        remaining = Duration.ZERO;
        opening = false;
        backlog = null;
    }

    /** Whether the pool is to have at least HikariCP's default size. */
    boolean wanted() {
        return remaining.compareTo(Duration.ZERO) > 0;
    }

    /** Whether its connections are to be opened now, whatever the minimum. */
    boolean opening() {
        return opening;
    }

    Limits applyTo(Limits limits) {
        return opening ? limits.atMost(oldSize) : limits.with(backlog);
    }

    private static @Nullable Backlog after(Duration open, long arrivedBefore, int size) {
        int tenths = FIRST_ALLOWANCE + (int) open.dividedBy(STEP);
        return open.compareTo(LONGEST_BACKLOG) < 0 ? new Backlog(arrivedBefore, size * tenths / 10) : null;
    }
}
