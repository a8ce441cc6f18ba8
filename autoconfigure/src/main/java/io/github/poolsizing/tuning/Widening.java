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
 * <p>The parents who queued during the stall would take all of the new connections. So they keep to about the old size
 * at first, and their children, who arrive later, get past them.
 */
final class Widening {

    /** Opening connections takes a while, and whoever is let in meanwhile would only queue inside HikariCP. */
    private static final Duration LONGEST_OPENING = Duration.ofSeconds(1);

    /** The backlog gets one more connection this often, since its calls may just be slow. */
    private static final Duration STEP = Duration.ofMillis(500);

    private final Duration remember;
    private Duration remaining = Duration.ZERO;
    private @Nullable Backlog backlog;
    private boolean opening;
    private Duration age = Duration.ZERO;
    private Duration nextStep = Duration.ZERO;

    Widening(Duration remember) {
        this.remember = remember;
    }

    void update(boolean stalled, Sample sample, Target target, Duration connectionTimeout) {
        int usual = Math.min(Sizing.HIKARI_DEFAULT, target.limits().ceiling());
        if (stalled && !wanted() && target.size() < usual) {
            backlog = new Backlog(System.nanoTime(), target.size());
            opening = true;
            age = Duration.ZERO;
        }
        remaining = stalled ? remember : wanted() ? remaining.minus(sample.elapsed()) : Duration.ZERO;
        if (backlog != null) {
            age = age.plus(sample.elapsed());
            // Nobody is to time out beside idle connections.
            backlog = age.compareTo(connectionTimeout.dividedBy(2)) < 0 ? advance(backlog, sample.open(), usual) : null;
        }
    }

    /** Whether the pool is to have at least HikariCP's default size. */
    boolean wanted() {
        return remaining.compareTo(Duration.ZERO) > 0;
    }

    /** Whether its connections are to be opened now, whatever the minimum. */
    boolean opening() {
        return backlog != null && opening;
    }

    Limits applyTo(Limits limits) {
        return limits.with(backlog);
    }

    private @Nullable Backlog advance(Backlog before, int open, int usual) {
        if (opening && open < usual && age.compareTo(LONGEST_OPENING) < 0) {
            return new Backlog(System.nanoTime() + LONGEST_OPENING.toNanos(), before.connections());
        }
        if (!opening && age.compareTo(nextStep) < 0) {
            return before;
        }
        Backlog next = new Backlog(opening ? System.nanoTime() : before.arrivedBefore(), before.connections() + 1);
        opening = false;
        nextStep = age.plus(STEP);
        return next.connections() < usual ? next : null;
    }
}
