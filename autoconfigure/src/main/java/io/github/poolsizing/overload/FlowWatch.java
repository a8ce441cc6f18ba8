package io.github.poolsizing.overload;

import static io.github.poolsizing.overload.RequestThreads.THREAD_WAIT;

import io.github.poolsizing.gate.FlowQuota;
import io.github.poolsizing.gate.FlowReading;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether one flow of web requests is overloaded. It becomes so when a request arrives that makes its callers as
 * many as at any time in the last seconds, and one of these has held for longer than a passing burst:
 *
 * <ul>
 *   <li>Its requests wait for longer than max-wait, counting the web server's backlog. These are waits that have
 *       happened, and no estimate, so a short outage of the database does not count.
 *   <li>The request threads have run out, it is of the {@link Crowding} that holds most of them, and other flows wait
 *       over a second for one.
 * </ul>
 *
 * <p>The flow then gets a queue that it can work off in time, until it has needed no refusal for a while. Clients that
 * come back as soon as they are refused would keep that up for ever, so the quota is also lifted now and then. Just
 * after that, it comes back without a peak or a wait.
 */
final class FlowWatch {

    /** In seconds, as are the next five. */
    private static final double PASSING_BURST = 1.5;

    /** How long the most callers are remembered. A burst that drains stays below its peak through hiccups. */
    private static final double PEAK = 5;

    /** Waits that are too long still count as lasting across a gap of this length. */
    private static final double GAP = 0.5;

    private static final double CALM = 3;

    private static final double LIFTED_AFTER = 30;

    /** A lifted quota may come back within this time without new proof, and its refusals are reported for as long. */
    private static final double RETURNS_WITHIN = 10;

    /** The part of the allowed wait, and of the threads, that an overloaded flow gets. The rest is for errors. */
    private static final double PART = 0.75;

    private final Trend callers = new Trend(PEAK);
    private final ServiceRate service = new ServiceRate();
    private @Nullable FlowReading before;
    private double now;
    private int backlog;

    private double lateSince;
    private double lastLate = Double.NEGATIVE_INFINITY;
    private double lastRefusal = Double.NEGATIVE_INFINITY;
    private double liftedAt = Double.NEGATIVE_INFINITY;
    private double lastNeeded;
    private double quotaSince;
    private boolean late;

    /** 0 unless it has taken the threads, and then the number of flows with which it shares them, itself included. */
    private int crowdOf;

    private @Nullable FlowQuota latest;

    /** {@code excused} is whether the wait is about to end by itself, as it is while the pool grows. */
    @Nullable
    FlowQuota next(double seconds, FlowReading flow, ServerLoad server, double maxWait, boolean excused) {
        Crowding crowding = server.crowding();
        boolean asked = before != null && flow.arrived() + server.backlog() > before.arrived() + backlog;
        measure(seconds, flow, server);
        double wait = Math.max(flow.longestWait(), flow.waiting() > 0 ? server.oldestWait() : 0);
        // A backlog that the pool's callers have not caused is not cured by refusing them.
        boolean tooLong = wait >= maxWait && (server.backlog() == 0 || crowding.ofMostThreads());
        if (tooLong) {
            lateSince = now - lastLate > GAP ? now : lateSince;
            lastLate = now;
        }
        boolean proven = now - liftedAt < RETURNS_WITHIN;
        double proof = proven ? 0 : PASSING_BURST;
        boolean lasting = !excused && asked && (proven || callers.atPeak());
        boolean isLate = lasting && tooLong && now - lateSince >= proof;
        boolean isCrowding = lasting
                && server.pressed() >= proof
                && server.expectedWait() > THREAD_WAIT
                && crowding.othersAsk()
                && crowding.includes(flow);

        quotaSince = late || crowdOf > 0 ? quotaSince : now;
        lastNeeded = isLate || isCrowding ? now : Math.max(lastNeeded, lastRefusal);
        boolean lift = now - quotaSince > LIFTED_AFTER;
        liftedAt = lift ? now : liftedAt;
        boolean goesOn = !lift && now - lastNeeded < CALM;
        late = (isLate || late) && goesOn;
        crowdOf = !goesOn ? 0 : isCrowding ? crowding.flows() : crowdOf;
        if (!late && crowdOf == 0) {
            return null;
        }
        latest = quota(flow, server, maxWait);
        return latest;
    }

    /** Why its requests have lately been refused, if they have. */
    @Nullable
    String refusing() {
        return latest != null && now - lastRefusal < RETURNS_WITHIN ? latest.reason() : null;
    }

    private void measure(double seconds, FlowReading flow, ServerLoad server) {
        FlowReading last = before == null ? flow : before;
        before = flow;
        backlog = server.backlog();
        now += Math.min(seconds, RequestThreads.LONGEST_STEP);
        // Those who have timed out still count, or a short timeout would keep any queue from growing.
        long unanswered = flow.arrived() - flow.served() - flow.refused();
        callers.add(now, flow.held() + unanswered + server.backlog());
        service.add(now, seconds, Math.max(0, flow.served() - last.served()), flow);
        if (flow.refused() + flow.wouldRefuse() > last.refused() + last.wouldRefuse()) {
            lastRefusal = now;
        }
    }

    private FlowQuota quota(FlowReading flow, ServerLoad server, double maxWait) {
        double allowed = crowdOf > 0 ? Math.min(THREAD_WAIT, maxWait) : maxWait;
        // A flow that is not being served may be in a short outage, after which a plain pool would serve its waiters.
        int waiting = service.steady(now)
                ? (int) Math.max(1, PART * allowed * service.perSecond() - server.backlog())
                : Integer.MAX_VALUE;
        if (crowdOf == 0) {
            String reason = String.format(
                    Locale.ROOT,
                    "%s waited for longer than poolsizing.requests.max-wait, %.1f s.",
                    flow.name(),
                    maxWait);
            return new FlowQuota(waiting, Integer.MAX_VALUE, reason);
        }
        int outsiders = server.crowding().includes(flow) ? server.crowding().outsiders() : 0;
        return new FlowQuota(
                waiting,
                (int) Math.max(1, (PART * server.threads() - outsiders) / crowdOf),
                flow.name() + (crowdOf > 1 ? " and other routes" : "") + " took most of the " + server.threads()
                        + " request threads, and other requests waited for one.");
    }
}
