package io.github.poolsizing.overload;

import io.github.poolsizing.gate.FlowQuota;
import io.github.poolsizing.gate.FlowReading;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether one flow of web requests is overloaded. It becomes so when its callers have not grown fewer over the
 * last second, and one of these has held for longer than a passing burst:
 *
 * <ul>
 *   <li>Its requests wait for longer than max-wait, counting the web server's backlog.
 *   <li>The request threads have run out, it holds most of them, and other flows wait over a second for one.
 * </ul>
 *
 * <p>The first rests on waits that have happened, so a database that is back within max-wait costs no request. The flow
 * then gets a queue that it can work off in time, until it has needed no refusal for a while.
 */
final class FlowWatch {

    /** In seconds, as are the next three. */
    private static final double PASSING_BURST = 1.5;

    /** How long others may wait for a thread. It is a liveness probe's default timeout in Kubernetes. */
    private static final double THREAD_WAIT = 1;

    /** Waits that are too long still count as lasting across a gap of this length. */
    private static final double GAP = 0.5;

    private static final double CALM = 3;

    /** The part of the allowed wait, and of the threads, that an overloaded flow gets. The rest is for errors. */
    private static final double PART = 0.75;

    private final Trend callers = new Trend();
    private final Trend arrivals = new Trend();
    private @Nullable FlowReading before;
    private double now;

    // While callers waited, over the last few seconds.
    private double served;
    private double servedIn;

    private double lateSince;
    private double lastLate = Double.NEGATIVE_INFINITY;
    private double lastNeeded;
    private boolean late;
    private boolean crowding;

    /** {@code excused} is whether the wait is about to end by itself, as it is while the pool grows. */
    @Nullable
    FlowQuota next(double seconds, FlowReading flow, ServerLoad server, double maxWait, boolean excused) {
        FlowReading last = before == null ? flow : before;
        before = flow;
        now += Math.min(seconds, RequestThreads.LONGEST_STEP);
        callers.add(now, (long) flow.held() + flow.waiting() + server.backlog());
        arrivals.add(now, flow.arrived());
        if (flow.waiting() > 0 && seconds <= RequestThreads.LONGEST_STEP) {
            double kept = Math.exp(-seconds / 3);
            served = kept * served + Math.max(0, flow.served() - last.served());
            servedIn = kept * servedIn + seconds;
        }

        double wait = Math.max(flow.longestWait(), flow.waiting() > 0 ? server.oldestWait() : 0);
        if (wait >= maxWait) {
            lateSince = now - lastLate > GAP ? now : lateSince;
            lastLate = now;
        }
        boolean lasting = !excused && (callers.change() > 0 || (callers.change() == 0 && arrivals.change() > 0));
        boolean isLate = lasting && wait >= maxWait && now - lateSince >= PASSING_BURST;
        boolean isCrowding = lasting
                && server.standing() >= PASSING_BURST
                && server.expectedWait() > THREAD_WAIT
                && server.severalFlows()
                && 2 * (flow.held() + flow.waiting()) > server.threads();
        if (isLate || isCrowding || flow.refused() + flow.wouldRefuse() > last.refused() + last.wouldRefuse()) {
            lastNeeded = now;
        }
        late = isLate || (late && now - lastNeeded < CALM);
        crowding = isCrowding || (crowding && now - lastNeeded < CALM);
        return late || crowding ? quota(flow, server, maxWait) : null;
    }

    private FlowQuota quota(FlowReading flow, ServerLoad server, double maxWait) {
        double allowed = crowding ? Math.min(THREAD_WAIT, maxWait) : maxWait;
        double rate = servedIn == 0 ? 0 : served / servedIn;
        // One always waits, or nobody would find out that the database is back.
        int waiting = (int) Math.max(1, PART * allowed * rate - server.backlog());
        return crowding
                ? new FlowQuota(
                        waiting,
                        (int) Math.max(1, PART * server.threads()),
                        flow.name() + " took most of the " + server.threads()
                                + " request threads, and other requests waited for one.")
                : new FlowQuota(
                        waiting,
                        Integer.MAX_VALUE,
                        String.format(
                                Locale.ROOT,
                                "%s waited for longer than poolsizing.requests.max-wait, %.1f s.",
                                flow.name(),
                                maxWait));
    }
}
