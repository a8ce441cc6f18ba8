package io.github.poolsizing.overload;

import io.github.poolsizing.gate.FlowReading;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One pool's part in refusing: a {@link RouteWatch} for each route whose requests wait there. Times are in seconds. */
public final class Shedding {

    /** What the pool does about an overloaded route. */
    public enum Action {
        NONE,
        COUNT,
        REFUSE
    }

    /** A flow at the gate, and what has become of its requests at the door. */
    public record FlowState(FlowReading reading, boolean overloaded, long refused, long wouldRefuse) {}

    private static final double LEAST_DEFAULT_WAIT = 1;
    private static final int RECOMMENDED_WAIT = 2;
    private static final double REFUSALS_REPORTED_FOR = 10;
    private static final double IDLE_ROUTE_KEPT_FOR = 300;

    private final String name;
    private final Door door;
    private final @Nullable Duration configuredWait;
    private final ThreadShortage shortage;
    private final Map<Object, RouteWatch> watches = new ConcurrentHashMap<>();
    private final LongAdder refused = new LongAdder();
    private final LongAdder wouldRefuse = new LongAdder();

    private volatile Action action = Action.NONE;
    private volatile double maxWait;
    private volatile String explanation = "";

    /** {@code maxWait} is null where the user has set none. */
    public Shedding(String name, Door door, @Nullable Duration maxWait) {
        this.name = name;
        this.door = door;
        this.configuredWait = maxWait;
        this.shortage = new ThreadShortage(door);
    }

    /**
     * Notes that the calling thread waits for a connection. Returns what to tell, on that thread, whether it got one. It
     * returns null where the wait is of no interest.
     */
    public @Nullable Consumer<Boolean> waitBegan() {
        Request request = Door.current();
        if (request == null || action == Action.NONE) {
            return null;
        }
        RouteCount route = request.route();
        return watches.computeIfAbsent(route.flow, flow -> new RouteWatch(route, this, door))
                .waitBegan(request);
    }

    /** For the thread that ticks the door. {@code connectionTimeout} is the pool's. */
    public void step(Action next, Duration connectionTimeout) {
        double timeout = connectionTimeout.toMillis() / 1000.0;
        maxWait = configuredWait != null ? configuredWait.toMillis() / 1000.0 : Math.max(timeout, LEAST_DEFAULT_WAIT);
        if (next == Action.NONE) {
            stop();
            return;
        }
        action = next;
        for (RouteWatch watch : watches.values()) {
            watch.step(maxWait, timeout);
            if (watch.anyWaiting()) {
                door.noteRequestsWait();
            }
        }
        watches.values().removeIf(watch -> !watch.overloaded() && watch.sinceWait() > IDLE_ROUTE_KEPT_FOR);
        shortage.step(watches.values());
    }

    /** Ends every overload, since one that nobody steps would refuse for ever. */
    public void stop() {
        action = Action.NONE;
        watches.values().forEach(RouteWatch::reset);
    }

    /** Sets what is added to the message of a refusal. */
    public void explainWith(String text) {
        explanation = " " + text;
    }

    public long refused() {
        return refused.sum();
    }

    /** The requests that met the rule for a refusal while the pool only advised. */
    public long wouldRefuse() {
        return wouldRefuse.sum();
    }

    /** The same by the name of each route that has any. */
    public Map<String, Long> wouldRefuseByRoute() {
        return watches.values().stream()
                .filter(watch -> watch.wouldRefuse.sum() > 0)
                .collect(Collectors.toMap(
                        watch -> watch.route.flow.toString(), watch -> watch.wouldRefuse.sum(), Long::sum));
    }

    /** An overloaded route is among them even if all its borrows are under other names. */
    public List<FlowState> flows(List<FlowReading> atGate) {
        Stream<FlowReading> renamed = watches.values().stream()
                .filter(RouteWatch::overloaded)
                .map(watch -> new FlowReading(watch.route.flow, 0, 0, 0))
                .filter(route -> atGate.stream().noneMatch(flow -> flow.key().equals(route.key())));
        return Stream.concat(atGate.stream(), renamed).map(this::stateOf).toList();
    }

    /** A sentence for each route whose requests have lately been refused. */
    public List<String> overloads() {
        return watches.values().stream()
                .filter(watch -> watch.sinceRefusal() < REFUSALS_REPORTED_FOR)
                .map(RouteWatch::reason)
                .toList();
    }

    /** Names a route that has just kept other requests from a thread, and the settings against that. */
    public @Nullable String threadAdvice() {
        String mode = action == Action.COUNT ? "poolsizing.mode=adaptive" : "";
        String wait = maxWait > RECOMMENDED_WAIT ? "poolsizing.requests.max-wait=" + RECOMMENDED_WAIT + "s" : "";
        String settings = mode + (mode.isEmpty() || wait.isEmpty() ? "" : " and ") + wait;
        String remedy = settings.isEmpty() ? "" : " Set " + settings + " to refuse its excess and serve the others.";
        return action == Action.NONE ? null : shortage.describe(remedy);
    }

    /** Counts a request that met the rule for a refusal, and says whether it is refused. */
    boolean countRefusal() {
        boolean enforced = action == Action.REFUSE;
        (enforced ? refused : wouldRefuse).increment();
        return enforced;
    }

    double maxWait() {
        return maxWait;
    }

    /** It may reach a client, so it names neither the handler nor a setting. */
    String message() {
        return name + " - The request was refused early, as its route is overloaded." + explanation;
    }

    private FlowState stateOf(FlowReading flow) {
        RouteWatch watch = watches.get(flow.key());
        return watch == null
                ? new FlowState(flow, false, 0, 0)
                : new FlowState(flow, watch.overloaded(), watch.refused.sum(), watch.wouldRefuse.sum());
    }
}
