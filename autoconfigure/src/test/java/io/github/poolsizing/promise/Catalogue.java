package io.github.poolsizing.promise;

import static io.github.poolsizing.promise.Scenario.Start.JUST_STARTED;
import static io.github.poolsizing.promise.Scenario.Start.NOT_STARTED;
import static io.github.poolsizing.promise.Scenario.Start.QUIET;
import static io.github.poolsizing.promise.Traffic.burst;
import static io.github.poolsizing.promise.Traffic.bursts;
import static io.github.poolsizing.promise.Traffic.once;
import static io.github.poolsizing.promise.Traffic.poisson;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.util.PatternMatchUtils;

/**
 * The scenarios in which the starter must be no worse than plain HikariCP. Each has a timeout that a plain pool stays
 * well inside, and that a pool which stays too small exceeds.
 */
final class Catalogue {

    private static final Duration LENGTH = ofSeconds(3);

    /** Keeps 5.4 connections busy on average. */
    private static final Traffic TRANSACTIONS = poisson(90, LENGTH, "/in-transaction/60");

    /** Keeps 8 connections busy on average. */
    private static final Traffic SLOW_QUERIES = poisson(40, LENGTH, "/in-sql/200");

    private static final Traffic QUERY_BURSTS = bursts(3, 8, ofSeconds(1), "/in-sql/400");
    private static final Traffic SELF_CALLS = poisson(50, ofSeconds(2), "/call/same/1");

    private Catalogue() {}

    /** The scenarios that the test asserts. */
    static List<Scenario> tested() {
        return Stream.of(coldStarts(), quietWindows(), fleets(), shortOfTime(), longHolds(), waiters(), hardLimits())
                .flatMap(List::stream)
                .toList();
    }

    /** The tested scenarios, and those that are only measured. */
    static List<Scenario> measured() {
        Stream<Scenario> variants = Stream.of(
                holdGrows("hold-grows-before-statement", "/before-statement/"),
                holdGrows("hold-grows-in-sql", "/in-sql/"),
                new Scenario("convoy", burst(50, "/convoy").and(poisson(65, ofSeconds(5), "/convoy")))
                        .timeout(ofSeconds(30)),
                new Scenario(
                                "queries-after-convoy",
                                burst(700, "/convoy")
                                        .and(poisson(160, ofSeconds(6), "/in-sql/50")
                                                .after(ofSeconds(11))))
                        .timing("/in-sql")
                        .timeout(ofSeconds(30)));
        return Stream.concat(tested().stream(), variants).toList();
    }

    /** Those that the system property {@code cases} names, with commas between names and {@code *} as a wildcard. */
    static List<Scenario> selected(List<Scenario> scenarios) {
        String cases = System.getProperty("cases", "*");
        List<Scenario> selected = scenarios.stream()
                .filter(scenario -> PatternMatchUtils.simpleMatch(cases.split(","), scenario.name()))
                .toList();
        if (selected.isEmpty()) {
            throw new IllegalArgumentException("cases=" + cases + " matches none of " + scenarios);
        }
        return selected;
    }

    /** Touches each kind of endpoint, to load and compile the code before anything is judged. */
    static Scenario warmUp() {
        Traffic traffic = Stream.of("/in-transaction/1", "/in-sql/1", "/call/same/1", "/wait/suspended", "/nest/2")
                .map(path -> poisson(10, ofSeconds(2), path))
                .reduce(poisson(200, ofSeconds(2), "/read"), Traffic::and);
        return new Scenario("warm-up", traffic).timeout(ofSeconds(3));
    }

    private static List<Scenario> coldStarts() {
        return List.of(
                new Scenario("cold-not-started", TRANSACTIONS).from(NOT_STARTED).timeout(ofMillis(1500)),
                new Scenario("cold-just-started", TRANSACTIONS).from(JUST_STARTED));
    }

    private static List<Scenario> quietWindows() {
        return List.of(
                new Scenario("quiet-then-burst", burst(8, "/in-sql/800"))
                        .from(QUIET)
                        .timeout(ofMillis(500)),
                new Scenario("quiet-then-self-calls", SELF_CALLS).from(QUIET));
    }

    private static List<Scenario> fleets() {
        return List.of(
                new Scenario("fleet-declared", poisson(90, LENGTH, "/in-sql/60"))
                        .setting("poolsizing.replicas.count=3"),
                new Scenario("fleet-of-two", SLOW_QUERIES).replicas(2),
                new Scenario("fleet-just-joined", poisson(30, LENGTH, "/in-sql/200"))
                        .replicas(2)
                        .from(JUST_STARTED));
    }

    private static List<Scenario> shortOfTime() {
        return List.of(
                new Scenario("short-timeout", QUERY_BURSTS).timeout(ofMillis(250)),
                new Scenario("slow-connects", TRANSACTIONS).connectDelay(ofMillis(150)),
                new Scenario("slow-connects-burst", burst(8, "/in-sql/1200")).connectDelay(ofMillis(150)));
    }

    private static List<Scenario> longHolds() {
        Traffic reads = poisson(50, LENGTH, "/read");
        Traffic reports = poisson(1.5, LENGTH, "/in-sql/2000");
        Traffic reportBurst = burst(7, "/in-sql/2000").after(ofMillis(500));
        return List.of(
                new Scenario("reports-beside-reads", reads.and(reports))
                        .timing("/read")
                        .timeout(ofMillis(500)),
                new Scenario("report-burst-beside-reads", reads.and(reportBurst))
                        .timing("/read")
                        .timeout(ofMillis(750)),
                holdGrows("hold-grows", "/in-transaction/"));
    }

    private static List<Scenario> waiters() {
        return List.of(
                parents("wait-future", "/wait/future"),
                parents("wait-lock", "/wait/lock"),
                parents("wait-polling", "/wait/polling"),
                parents("wait-suspended", "/wait/suspended"),
                parents("call-other-endpoint", "/call/other"),
                new Scenario(
                        "call-same-endpoint",
                        SELF_CALLS.and(burst(8, "/call/same/1").after(ofSeconds(1)))),
                new Scenario("barrier-of-4", once("/barrier/4")).timeout(ofMillis(500)),
                new Scenario("barrier-of-8", once("/barrier/8")).timeout(ofMillis(750)),
                new Scenario("shutdown", new ShutdownFlushes(8)));
    }

    private static List<Scenario> hardLimits() {
        Traffic afterNesting = poisson(30, LENGTH, "/in-sql/200").after(ofMillis(700));
        return List.of(
                new Scenario("max-size-after-nesting", once("/nest/8").and(afterNesting)).maxSize(10),
                new Scenario("max-size-hand-over", once("/hand-over/2"))
                        .maxSize(2)
                        .timeout(ofSeconds(3)));
    }

    private static Scenario parents(String name, String path) {
        return new Scenario(name, bursts(2, 8, ofMillis(500), path));
    }

    /** The need rises from 1.2 connections to 24. */
    private static Scenario holdGrows(String name, String path) {
        Traffic before = poisson(60, ofSeconds(1), path + 20);
        Traffic after = poisson(60, LENGTH, path + 400).after(ofSeconds(1));
        return new Scenario(name, before.and(after)).againstFixed(40).timeout(ofSeconds(2));
    }
}
