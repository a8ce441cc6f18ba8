package io.github.poolsizing.overload;

import io.github.poolsizing.gate.FlowQuota;
import io.github.poolsizing.gate.FlowReading;
import io.github.poolsizing.gate.Gate;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Gives each overloaded flow of one pool a quota at the gate, as its {@link FlowWatch} says. For one thread at a time. */
public final class Shedding {

    /** The default max-wait is never shorter than this. */
    private static final Duration LEAST_DEFAULT = Duration.ofSeconds(1);

    /** A pool that has opened a connection within this many seconds is still growing. */
    private static final double GROWING = 0.5;

    /** A flow as last read. */
    public record FlowState(FlowReading reading, boolean overloaded) {}

    private final Gate gate;
    private final RequestThreads threads;
    private final @Nullable Duration maxWait;
    private Map<Object, FlowWatch> watches = Map.of();
    private Map<Object, FlowQuota> quotas = Map.of();
    private List<FlowReading> readings = List.of();
    private double sinceGrowth;
    private int mostOpen;

    /** {@code maxWait} is null where the user has set none. */
    public Shedding(Gate gate, RequestThreads threads, @Nullable Duration maxWait) {
        this.threads = threads;
        this.gate = gate;
        this.maxWait = maxWait;
    }

    /** Without {@code watching}, the flows are read and none is found overloaded. */
    public void step(double seconds, int open, Duration timeout, boolean watching) {
        // A connection that replaces another is no growth, so only a new high since the queue began counts.
        sinceGrowth = open > mostOpen ? 0 : sinceGrowth + seconds;
        ServerLoad server = threads.load();
        readings = gate.flows().read(server.backlog() > 0);
        threads.atPool(readings);
        mostOpen = readings.stream().anyMatch(flow -> flow.waiting() > 0) ? Math.max(mostOpen, open) : open;

        Duration allowed = maxWait != null ? maxWait : timeout.compareTo(LEAST_DEFAULT) > 0 ? timeout : LEAST_DEFAULT;
        Map<Object, FlowWatch> watched = new LinkedHashMap<>();
        Map<Object, FlowQuota> next = new LinkedHashMap<>();
        for (FlowReading flow : readings) {
            if (watching && flow.ofRequests()) {
                FlowWatch known = watches.get(flow.key());
                FlowWatch watch = known != null ? known : new FlowWatch();
                watched.put(flow.key(), watch);
                FlowQuota quota = watch.next(seconds, flow, server, allowed.toMillis() / 1000.0, sinceGrowth < GROWING);
                if (quota != null) {
                    next.put(flow.key(), quota);
                }
            }
        }
        watches = watched;
        apply(next);
    }

    /** A quota that nobody renews would refuse for ever. */
    public void stop() {
        watches = Map.of();
        apply(Map.of());
    }

    public List<FlowState> flows() {
        return readings.stream()
                .map(flow -> new FlowState(flow, quotas.containsKey(flow.key())))
                .toList();
    }

    /** A sentence for each flow whose requests have lately been refused. */
    public List<String> overloads() {
        return watches.values().stream()
                .map(FlowWatch::refusing)
                .filter(Objects::nonNull)
                .toList();
    }

    private void apply(Map<Object, FlowQuota> next) {
        if (!next.equals(quotas)) {
            quotas = next;
            gate.flows().limit(next);
        }
    }
}
