package io.github.poolsizing.tuning;

import io.github.poolsizing.control.Sample;
import io.github.poolsizing.gate.Limits;
import java.time.Duration;

/** Keeps connections back for nesting that the gate cannot know of. */
final class KeepBack {

    private static final Duration LONGEST_DOUBT = Duration.ofMillis(300);
    private static final Duration DOUBT_RETURNS = Duration.ofMinutes(1);

    private Duration queueing = Duration.ZERO;
    private Duration calm = Duration.ZERO;
    private boolean doubtful = true;

    void update(Sample sample, Duration connectionTimeout) {
        boolean queue = sample.waiting() > 0;
        calm = queue ? Duration.ZERO : calm.plus(sample.elapsed());
        if (calm.compareTo(DOUBT_RETURNS) > 0) {
            queueing = Duration.ZERO;
        } else if (queue) {
            queueing = queueing.plus(sample.elapsed());
        }
        doubtful = queueing.compareTo(LONGEST_DOUBT) < 0 && queueing.compareTo(connectionTimeout.dividedBy(5)) < 0;
    }

    /**
     * Undeclared nesting that first shows on a pool filled to its ceiling costs a request. So when a queue first forms,
     * the last two connections go to outermost borrows only after a moment, in which any nesting has time to show.
     */
    Limits applyTo(Limits limits) {
        boolean nearCeiling = limits.ceiling() >= 4 && limits.size() > limits.ceiling() - 2;
        return doubtful && nearCeiling ? limits.nestingAtLeast(3) : limits;
    }
}
