package io.github.poolsizing.simulation;

import io.github.poolsizing.control.Bounds;
import io.github.poolsizing.control.Controller;
import io.github.poolsizing.control.Decision;
import io.github.poolsizing.control.Sample;
import io.github.poolsizing.control.SharedClock;
import io.github.poolsizing.sizing.Amount;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.DoubleUnaryOperator;

/** One instance of a service: callers, a gate, a pool that connects slowly, and the production controller. */
final class Replica {

    /**
     * A pool whose floor equals its ceiling is a fixed one.
     *
     * @param connect seconds to open a connection
     * @param readsClock whether it corrects its clock, which is up to a second off, by the database's
     */
    record Setup(int floor, int start, int ceiling, boolean alone, double connect, boolean readsClock) {

        static final Setup ALONE = new Setup(2, 2, 88, true, 0.04, true);

        static Setup fixed(int size) {
            return new Setup(size, size, size, true, 0.04, true);
        }

        static Setup inFleet(int ceiling) {
            return new Setup(2, 2, ceiling, false, 0.04, true);
        }
    }

    private static final class Hold {
        double since;
    }

    final List<Decision> decisions = new ArrayList<>();
    final List<Double> latencies = new ArrayList<>();
    boolean recordLatencies;
    long succeeded;
    int open;
    int opened;
    int largestSize;

    private final World world;
    private final Setup setup;
    private final Bounds bounds;
    private final long skew;
    private final Deque<double[]> waiting = new ArrayDeque<>();
    private final Set<Hold> holds = new LinkedHashSet<>();
    private Controller controller;
    private SharedClock clock = SharedClock.LOCAL;
    private boolean closedLoop;
    private boolean connecting;
    private double lastTick;
    private double frozenFor;
    private long queued;
    private int peak;
    private long returned;
    private long failed;
    private double held;
    private double heldSquared;

    Replica(World world, Setup setup) {
        this.world = world;
        this.setup = setup;
        this.bounds = new Bounds(
                setup.floor, setup.ceiling, setup.start, setup.alone, Duration.ofMinutes(15), Amount.percent(25));
        this.controller = Controller.startingAt(setup.start);
        this.open = setup.start;
        this.skew = world.random.nextLong(-1000, 1000);
        this.lastTick = world.now;
        if (setup.readsClock) {
            clock = clock.corrected(localMillis() - 10, Math.round(world.now * 1000), localMillis() + 10);
        }
        world.after(0.05 * world.random.nextDouble(), this::tick);
    }

    int size() {
        return controller.size();
    }

    /** Threads that ask again as soon as they are done. */
    Replica callers(int threads) {
        closedLoop = true;
        for (int i = 0; i < threads; i++) {
            arrive(0);
        }
        return this;
    }

    /** Poisson arrivals, at a rate that depends on the time. */
    Replica arrivals(DoubleUnaryOperator perSecond) {
        world.after(world.random.nextExponential() / perSecond.applyAsDouble(world.now), () -> {
            arrive(0);
            arrivals(perSecond);
        });
        return this;
    }

    /** One caller that keeps its connection until this time. */
    void keepOneUntil(double time) {
        arrive(time);
    }

    /** To the controller, a process that stood still is one long sample in which every hold has aged. */
    void freeze(double seconds) {
        frozenFor = seconds;
        holds.forEach(hold -> hold.since -= seconds);
    }

    private void arrive(double keepUntil) {
        waiting.add(new double[] {world.now, keepUntil});
        admit();
        queued += waiting.isEmpty() ? 0 : 1;
    }

    private void admit() {
        while (!waiting.isEmpty() && holds.size() < Math.min(controller.limit(), open) && !world.down) {
            double[] caller = waiting.poll();
            Hold hold = new Hold();
            hold.since = world.now;
            holds.add(hold);
            peak = Math.max(peak, holds.size());
            if (caller[1] > 0) {
                world.after(Math.max(0, caller[1] - world.now), () -> giveBack(hold, false));
            } else if (world.failingFast) {
                world.after(0.001, () -> finish(hold, caller[0], true));
            } else {
                world.serve(() -> finish(hold, caller[0], false));
            }
        }
    }

    private void finish(Hold hold, double arrived, boolean failure) {
        succeeded += failure ? 0 : 1;
        if (recordLatencies) {
            latencies.add(world.now - arrived);
        }
        giveBack(hold, failure);
        if (closedLoop) {
            arrive(0);
        }
    }

    private void giveBack(Hold hold, boolean failure) {
        holds.remove(hold);
        double seconds = world.now - hold.since;
        returned++;
        failed += failure ? 1 : 0;
        held += seconds;
        heldSquared += seconds * seconds;
        admit();
    }

    private void tick() {
        if (setup.floor != setup.ceiling) {
            controller = controller.next(bounds, sample());
        }
        if (controller.decision() != null) {
            decisions.add(controller.decision());
        }
        if (controller.room() > setup.ceiling || controller.limit() < setup.floor) {
            throw new AssertionError("outside the bounds at " + world.now + " s");
        }
        largestSize = Math.max(largestSize, size());
        open = world.down ? 0 : Math.min(open, Math.max(controller.room(), holds.size()));
        connect();
        admit();
        world.after(0.05 + 0.004 * world.random.nextExponential(), this::tick);
    }

    private Sample sample() {
        List<Double> ages = new ArrayList<>(holds.size());
        holds.forEach(hold -> ages.add(world.now - hold.since));
        Sample sample = new Sample(
                clock.millisAt(localMillis()),
                Duration.ofNanos(1 + (long) ((world.now - lastTick + frozenFor) * 1e9)),
                ages,
                waiting.size(),
                queued,
                Math.max(peak, holds.size()),
                open,
                returned,
                failed,
                returned == 0 ? 0 : held / returned,
                held == 0 ? 0 : heldSquared / held);
        lastTick = world.now;
        frozenFor = 0;
        queued = 0;
        peak = 0;
        returned = 0;
        failed = 0;
        held = 0;
        heldSquared = 0;
        return sample;
    }

    /** One at a time, as HikariCP does. */
    private void connect() {
        if (!connecting && !world.down && open < controller.room()) {
            connecting = true;
            world.after(setup.connect, () -> {
                connecting = false;
                open++;
                opened++;
                admit();
                connect();
            });
        }
    }

    private long localMillis() {
        return Math.round(world.now * 1000) + skew;
    }
}
