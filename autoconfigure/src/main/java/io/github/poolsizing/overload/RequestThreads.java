package io.github.poolsizing.overload;

import io.github.poolsizing.gate.FlowReading;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;

/**
 * Follows the web server's request threads, and the backlog that forms when they run out. A server does not tell how long
 * a request has waited there. But it starts them in order, so the wait follows from how many have come and started.
 */
public final class RequestThreads {

    /** The longest step of time that counts. The rest was a pause of the JVM, which is no overload. */
    static final double LONGEST_STEP = 0.25;

    /** How many seconds others may wait for a thread. It is a liveness probe's default timeout in Kubernetes. */
    static final double THREAD_WAIT = 1;

    private static final double FLOWS_REMEMBERED = 10;
    private static final int MOST_MARKS = 1024;

    /**
     * What the server says of itself.
     *
     * @param threads the most that it runs
     * @param tasks those that run or wait for a thread
     */
    public record Use(int threads, int tasks) {

        public static final Use UNKNOWN = new Use(0, 0);
    }

    /** This many requests had come by that time. */
    private record Mark(double time, long arrived) {}

    private final LongAdder started = new LongAdder();
    private volatile Supplier<Use> server = () -> Use.UNKNOWN;
    private volatile ServerLoad load = ServerLoad.NONE;
    private volatile boolean busy;

    /** When each flow last asked while half of the threads were busy. The application's routes bound it. */
    private final Map<Object, Double> asking = new ConcurrentHashMap<>();

    // The ticking thread's own.
    private final Deque<Mark> marks = new ArrayDeque<>();
    private final Trend starts = new Trend(1);
    private final Trend backlogs = new Trend(1);
    private long lastTick;
    private final List<FlowReading> atPools = new ArrayList<>();
    private volatile double now;

    public void readFrom(Supplier<Use> source) {
        server = source;
    }

    /** Notes that a request has got its thread. Returns about how many nanoseconds it waited for that. */
    public long requestStarted() {
        started.increment();
        return (long) (1e9 * load.oldestWait());
    }

    /** Notes the flow of a request that users or the platform wait for. */
    public void asks(Object flow) {
        if (busy) {
            asking.put(flow, now);
        }
    }

    /** Notes one pool's flows for the next {@link #tick}, on the same thread. */
    void atPool(List<FlowReading> flows) {
        atPools.addAll(flows);
    }

    public ServerLoad load() {
        return load;
    }

    /** For one thread, many times a second. */
    public void tick(long nanos) {
        double seconds = Math.max(0, Math.min((nanos - lastTick) / 1e9, LONGEST_STEP));
        lastTick = nanos;
        double next = now + seconds;
        now = next;
        Use use = server.get();
        busy = use.threads() > 0 && 2 * use.tasks() >= use.threads();
        asking.values().removeIf(time -> now - time > FLOWS_REMEMBERED);
        Crowding crowding = busy ? Crowding.of(use.threads(), atPools, asking.keySet()) : Crowding.NONE;
        atPools.clear();

        long begun = started.sum();
        int backlog = Math.max(0, use.tasks() - use.threads());
        starts.add(now, begun);
        backlogs.add(now, backlog);
        while (!marks.isEmpty() && (backlog == 0 || marks.getFirst().arrived <= begun)) {
            marks.removeFirst();
        }
        if (backlog > 0 && marks.size() < MOST_MARKS) {
            marks.addLast(new Mark(now, begun + backlog));
        }
        double expectedWait = backlog / Math.max(0.001, (double) starts.change());
        boolean pressed =
                backlog > 0 && crowding.ofMostThreads() && (backlogs.change() > 0 || expectedWait > THREAD_WAIT);
        load = new ServerLoad(
                use.threads(),
                backlog,
                pressed ? load.pressed() + seconds : 0,
                marks.isEmpty() ? 0 : now - marks.getFirst().time,
                expectedWait,
                crowding);
    }
}
