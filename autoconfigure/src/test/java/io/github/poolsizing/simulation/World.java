package io.github.poolsizing.simulation;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.SplittableRandom;

/**
 * Virtual time, and a database that shares its cores among the borrows that work in it. Its speed wanders, quickly and
 * slowly, as on a busy host.
 */
final class World {

    private record Event(double due, Runnable action) {}

    final SplittableRandom random;
    final List<Replica> replicas = new ArrayList<>();

    Load load;
    double now;
    boolean locked;
    boolean down;
    boolean failingFast;

    private final PriorityQueue<Event> timers = new PriorityQueue<>(Comparator.comparingDouble(Event::due));

    /** Due when each borrow in the database has been given this much work in all. */
    private final PriorityQueue<Event> working = new PriorityQueue<>(Comparator.comparingDouble(Event::due));

    /** Apart from the rest, so that two runs with one seed meet the same noise and can be compared. */
    private final SplittableRandom weather;

    private double workGiven;
    private double jitter;
    private double drift;

    World(long seed, Load load) {
        this.random = new SplittableRandom(seed);
        this.weather = random.split();
        this.load = load;
        wander();
    }

    Replica add(Replica.Setup setup) {
        Replica replica = new Replica(this, setup);
        replicas.add(replica);
        return replica;
    }

    void after(double seconds, Runnable action) {
        timers.add(new Event(now + seconds, action));
    }

    /** Runs one borrow's statements, then its wait outside the database. */
    void serve(Runnable done) {
        double spread = load.spread();
        double work = load.work() * Math.exp(spread * random.nextGaussian() - spread * spread / 2);
        double outside = load.outside() * (0.95 + 0.1 * random.nextDouble())
                + (random.nextDouble() < load.slowShare() ? load.slow() : 0);
        working.add(new Event(workGiven + work, () -> after(outside, done)));
    }

    /** Returns the successful borrows per second of all replicas. */
    double run(double seconds) {
        long before = succeeded();
        double end = now + seconds;
        while (now < end) {
            double speed = speedOfEach();
            double finish =
                    speed == 0 ? Double.MAX_VALUE : now + (working.peek().due() - workGiven) / speed;
            double next = Math.min(end, Math.min(finish, timers.peek().due()));
            workGiven += (next - now) * speed;
            now = next;
            if (next == finish) {
                working.poll().action().run();
            } else if (next < end) {
                timers.poll().action().run();
            }
        }
        return (succeeded() - before) / seconds;
    }

    int totalSize() {
        return replicas.stream().mapToInt(Replica::size).sum();
    }

    private long succeeded() {
        return replicas.stream().mapToLong(replica -> replica.succeeded).sum();
    }

    private double speedOfEach() {
        int borrows = working.size();
        if (borrows == 0 || locked) {
            return 0;
        }
        double crowding = Math.max(1, borrows / load.cores());
        return Math.exp(jitter + drift - (1 + load.contention()) * Math.log(crowding));
    }

    private void wander() {
        jitter = 0.7 * jitter + 0.05 * weather.nextGaussian();
        drift = 0.99 * drift + 0.008 * weather.nextGaussian();
        after(0.1, this::wander);
    }
}
