package io.github.poolsizing.promise;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** One case of the promise: how the service is deployed, and the load that then reaches it. */
final class Scenario {

    /** The state of the pool that takes the load. */
    enum Start {
        /** Nothing has borrowed yet. */
        NOT_STARTED,
        /** One query has just returned. */
        JUST_STARTED,
        /** The pool has opened the connections that it keeps. */
        SETTLED,
        /** Settled, and then unused for longer than the peak window. */
        QUIET
    }

    /** How an expert would guard the route that takes the load. */
    record Bulkhead(String path, int permits, int poolSize) {}

    static final Duration QUIET_WINDOW = Duration.ofSeconds(1);

    private static final int HIKARI_DEFAULT_SIZE = 10;

    private final String name;
    private final Load load;
    private final List<String> settings = new ArrayList<>();
    private final List<Class<?>> beans = new ArrayList<>();
    private Start start = Start.SETTLED;
    private Duration timeout = Duration.ofSeconds(1);
    private Duration connectDelay = Duration.ZERO;
    private int plainSize = HIKARI_DEFAULT_SIZE;
    private int replicas = 1;
    private String timed = "";
    private Bulkhead bulkhead;

    Scenario(String name, Load load) {
        this.name = name;
        this.load = load;
    }

    Scenario from(Start start) {
        this.start = start;
        return start == Start.QUIET ? setting("poolsizing.peak.window=" + QUIET_WINDOW.toSeconds() + "s") : this;
    }

    /** HikariCP's {@code connection-timeout}. */
    Scenario timeout(Duration timeout) {
        this.timeout = timeout;
        return this;
    }

    Scenario connectDelay(Duration connectDelay) {
        this.connectDelay = connectDelay;
        return this;
    }

    /** The load reaches only the replica that starts last. The others are settled and idle. */
    Scenario replicas(int replicas) {
        this.replicas = replicas;
        return this;
    }

    /** Takes the p99 from this path alone, where requests that are slow by design would hide it. */
    Scenario timing(String path) {
        this.timed = path;
        return this;
    }

    /** A property for the starter alone. */
    Scenario setting(String property) {
        settings.add(property);
        return this;
    }

    /** A further bean of the service. */
    Scenario bean(Class<?> type) {
        beans.add(type);
        return this;
    }

    Class<?>[] beans() {
        return beans.toArray(Class<?>[]::new);
    }

    /** The same hard limit for every contender. */
    Scenario maxSize(int size) {
        return againstFixed(size).setting("poolsizing.max-size=" + size);
    }

    Scenario againstFixed(int size) {
        this.plainSize = size;
        return this;
    }

    Scenario againstBulkhead(String path, int permits, int poolSize) {
        this.bulkhead = new Bulkhead(path, permits, poolSize);
        return this;
    }

    Bulkhead bulkhead() {
        return bulkhead;
    }

    Duration p99(Outcome outcome) {
        return outcome.p99(timed);
    }

    /** The highest p99 that keeps the promise. It is twice the rival's where that was sized for the load. */
    Duration allowance(Duration plainP99) {
        return sizedForTheLoad()
                ? plainP99.multipliedBy(2)
                : plainP99.multipliedBy(12).dividedBy(10).plusMillis(250);
    }

    boolean sizedForTheLoad() {
        return plainSize > HIKARI_DEFAULT_SIZE;
    }

    String name() {
        return name;
    }

    Load load() {
        return load;
    }

    List<String> settings() {
        return List.copyOf(settings);
    }

    Start start() {
        return start;
    }

    Duration timeout() {
        return timeout;
    }

    Duration connectDelay() {
        return connectDelay;
    }

    int plainSize() {
        return plainSize;
    }

    int replicas() {
        return replicas;
    }

    @Override
    public String toString() {
        return name;
    }
}
