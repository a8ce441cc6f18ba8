package io.github.poolsizing.sizing;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Works out whether a {@link Scenario} fits the database, and what to set.
 *
 * <pre>
 * needed    = replicas at peak * pools * (the fixed size, or else the floor)
 * available = min(budget, each limit - reserve - what other clients hold under it)
 * </pre>
 *
 * <p>A fleet that fits may still leave each replica less than its load needs, and the answer then says so.
 */
public final class CapacityPlanner {

    /** The largest connection limit, and more than the most replicas, that the settings accept. */
    private static final int SEARCH_UP_TO = 1_000_000;

    private final PoolSettings settings;
    private final Observed observed;
    private final @Nullable Occupancy occupancy;
    private final Scenario scenario;
    private final Declared declared;
    private final Plan plan;
    private final boolean fixed;
    private final int size;
    private final int pools;

    /** {@code occupancy} is null without a census. {@code fixedSize} is null for a pool that the starter sizes. */
    public CapacityPlanner(
            PoolSettings settings,
            Observed observed,
            @Nullable Occupancy occupancy,
            @Nullable Integer fixedSize,
            Scenario scenario) {
        this.settings = settings;
        this.observed = observed;
        this.occupancy = occupancy;
        this.scenario = scenario;
        this.declared = scenario.declared(settings.declared(), observed.server());
        this.fixed = fixedSize != null;
        this.plan = scenario.plan(fixed ? settings.declared() : settings.withFloor(settings.minimumIdle()), observed);
        this.size = fixedSize != null
                ? fixedSize
                : Math.min(plan.floor(), declared.maxSize().orElse(Integer.MAX_VALUE));
        this.pools = Math.max(1, observed.poolsOnServer());
    }

    public Plan plan() {
        return plan;
    }

    /** How many replicas can run and be rolled out. Only where the plan has a budget. */
    public int mostReplicas() {
        long pools = available(scenario) / size;
        return least(SEARCH_UP_TO, each -> poolsAtPeak(each) > pools).orElse(SEARCH_UP_TO + 1) - 1;
    }

    /** {@code demand} is the most connections that the pool has had in use at once, or 0 if it has not been used. */
    public FleetFit fit(int demand) {
        if (plan.budget().isEmpty()) {
            return unknown("connection limit", "maxConnections", "poolsizing.database.max-connections");
        }
        int counted = scenario.replicas() == null ? observed.replicas().orElse(0) : 0;
        int replicas = Math.max(
                counted,
                Math.max(declared.replicas().orElse(0), declared.maxReplicas().orElse(0)));
        if (replicas == 0) {
            return unknown("number of replicas", "replicas", "poolsizing.replicas.max");
        }
        FleetFit.Figures figures = figures(replicas, demand);
        return new FleetFit(message(figures), figures.fits() ? toApply(figures) : remedies(figures), figures);
    }

    private static FleetFit unknown(String what, String parameter, String key) {
        return new FleetFit(
                "The " + what + " is unknown.", List.of("Suppose one (" + parameter + "), or set " + key + "."), null);
    }

    private FleetFit.Figures figures(int replicas, int demand) {
        long needed = poolsAtPeak(replicas) * size;
        long available = available(scenario);
        OptionalInt limit = least(SEARCH_UP_TO, each -> available(scenario.withMaxConnections(each)) >= needed);
        return new FleetFit.Figures(
                replicas,
                needed,
                available,
                occupancy == null ? null : others(tightest(scenario)),
                mostReplicas(),
                (int) (available / poolsAtPeak(replicas)),
                limit.isPresent() ? limit.getAsInt() : null,
                part(scenario, replicas),
                demand);
    }

    /** What each pool gets while all are busy. Outside a rollout, its baseline needs no room for one. */
    private int part(Scenario supposed, int replicas) {
        long inRollout = available(supposed) / poolsAtPeak(replicas);
        long plain = Math.min(declared.baseline(), leftByOthers(tightest(supposed)) / ((long) replicas * pools));
        int most = fixed ? size : supposed.plan(settings.declared(), observed).guaranteed();
        return (int) Math.min(most, Math.max(inRollout, plain));
    }

    private long poolsAtPeak(int replicas) {
        return Ceiling.atPeak(declared, replicas) * pools;
    }

    private long available(Scenario supposed) {
        Declared with = supposed.declared(settings.declared(), observed.server());
        int usable = limits(supposed).stream().mapToInt(Limit::slots).min().orElse(0);
        long left = (long) leftByOthers(tightest(supposed)) - Ceiling.reserve(with, usable);
        return Math.max(0, Math.min(Ceiling.budget(with, usable), left));
    }

    private List<Limit> limits(Scenario supposed) {
        Declared real = settings.declared();
        return Limit.of(supposed.server(observed.server(), real), supposed.declared(real, observed.server()));
    }

    private Limit tightest(Scenario supposed) {
        return limits(supposed).stream()
                .min(Comparator.comparingInt(this::leftByOthers))
                .orElseThrow();
    }

    private int leftByOthers(Limit limit) {
        return limit.slots() - others(limit);
    }

    private int others(Limit limit) {
        return occupancy == null ? 0 : Math.max(0, limit.used().applyAsInt(occupancy) - occupancy.ofService());
    }

    private String message(FleetFit.Figures figures) {
        String demand = "The fleet needs %s: %s, or %s in a rollout, each with %s%s %s."
                .formatted(
                        figures.needed(),
                        Worksheet.count(figures.replicas(), "replica"),
                        poolsAtPeak(figures.replicas()) / pools,
                        pools > 1 ? pools + " pools of " : "",
                        fixed ? "a fixed" : "at least",
                        Worksheet.count(size, "connection"));
        Integer others = figures.otherClients();
        String supply = " It can have %s, given the %s, a reserve of %s and a share of %s. Other clients %s."
                .formatted(
                        figures.available(),
                        tightest(scenario).name(),
                        plan.budget().orElseThrow().reserve(),
                        declared.share().get(),
                        others == null ? "are not counted" : "hold " + others);
        return demand + supply + (figures.fits() ? room(figures) : "");
    }

    private String room(FleetFit.Figures figures) {
        if (!figures.demandFits()) {
            return " But the measured demand does not fit: this pool has had %s in use at once, and each would get %s."
                            .formatted(figures.demand(), figures.part())
                    + " If every replica is as busy, callers will queue." + roomForDemand(figures);
        }
        int most = fixed ? figures.largestSize() : figures.part();
        return " There is room for %s in each pool, and the formula gives %s.".formatted(most, plan.formula());
    }

    private String roomForDemand(FleetFit.Figures figures) {
        int replicas = figures.replicas();
        int demand = figures.demand();
        List<String> ways = new ArrayList<>();
        int most = least(replicas, each -> part(scenario.withReplicas(each), each) < demand)
                        .orElse(1)
                - 1;
        if (most > 0) {
            ways.add("at most " + Worksheet.count(most, "replica"));
        }
        if (part(scenario.withShare(Amount.percent(100)), replicas) >= demand) {
            ways.add("poolsizing.database.share=100%");
        }
        least(SEARCH_UP_TO, each -> part(scenario.withMaxConnections(each), replicas) >= demand)
                .ifPresent(limit -> ways.add("a connection limit of " + limit));
        return ways.isEmpty() ? "" : " It would fit with " + String.join(", or ", ways) + ".";
    }

    private List<String> toApply(FleetFit.Figures figures) {
        List<String> actions = new ArrayList<>();
        Declared real = settings.declared();
        Integer limit = scenario.maxConnections();
        int present = Math.min(
                observed.server().limit().orElse(Integer.MAX_VALUE),
                real.maxConnections().orElse(Integer.MAX_VALUE));
        if (limit != null && limit != present) {
            actions.add(setLimit(limit));
        }
        if (figures.replicas() < real.replicas().orElse(0)) {
            actions.add("Set poolsizing.replicas.count=" + figures.replicas() + ".");
        }
        if (figures.replicas() != real.maxReplicas().orElse(0)) {
            actions.add("Set poolsizing.replicas.max=" + figures.replicas() + ".");
        }
        if (scenario.databaseCores() != null) {
            actions.add(
                    "Set poolsizing.database.cores=" + scenario.databaseCores().toPlainString() + ".");
        }
        if (declared.shareDeclared() != real.shareDeclared()
                || !declared.share().get().toString().equals(real.share().get().toString())) {
            actions.add("Set poolsizing.database.share=" + declared.share().get() + ".");
        }
        if (!fixed && plan.size() > figures.largestSize()) {
            actions.add("Set poolsizing.max-size=" + figures.largestSize() + ", to leave other clients their slots.");
        }
        return List.copyOf(actions);
    }

    private List<String> remedies(FleetFit.Figures figures) {
        List<String> actions = new ArrayList<>();
        int largest = figures.largestSize();
        boolean floorCanFollow = largest >= 1 && plan.connectionsPerThread() == 1;
        String fixedSize = settings.prefix() + ".maximum-pool-size=" + largest;
        String idle = settings.minimumIdle().orElse(0) > largest
                ? settings.prefix() + ".minimum-idle=" + largest + " and "
                : "";
        if (fixed && largest >= plan.floor()) {
            actions.add("Set " + fixedSize + ".");
        } else if (floorCanFollow) {
            actions.add("Set " + (fixed ? fixedSize + " and " : idle) + "poolsizing.min-size=" + largest + ".");
        }
        if (fixed && plan.floor() <= largest) {
            actions.add("Set " + idle + "poolsizing.mode=adaptive, which keeps each pool within its share.");
        }
        if (figures.mostReplicas() >= 1) {
            actions.add("Run at most " + Worksheet.count(figures.mostReplicas(), "replica") + ".");
        }
        least(100, percent -> available(scenario.withShare(Amount.percent(percent))) >= figures.needed())
                .ifPresent(percent -> actions.add("Set poolsizing.database.share=" + percent + "%."));
        Integer limit = figures.leastMaxConnections();
        actions.add(limit != null ? setLimit(limit) : raiseLimits(figures.needed()));
        return List.copyOf(actions);
    }

    private String setLimit(int limit) {
        String key = "poolsizing.database.max-connections";
        if (!observed.server().limit().known()) {
            return "Have the database or its pooler accept " + limit + " connections, and set " + key + "=" + limit
                    + ".";
        }
        if (!settings.declared().maxConnections().known()) {
            return "Set the server's max_connections to " + limit + ".";
        }
        return limit > observed.server().limit().get()
                ? "Set the server's max_connections and " + key + " to " + limit + "."
                : "Set " + key + "=" + limit + ".";
    }

    private String raiseLimits(long needed) {
        Limit tightest = tightest(scenario.withMaxConnections(SEARCH_UP_TO));
        return tightest.slots() > SEARCH_UP_TO / 2
                ? "Use a pooler such as PgBouncer in transaction mode, with room for " + needed + " clients."
                : "Raise the " + tightest.name() + " until " + needed
                        + " are available. A higher max_connections alone is not enough.";
    }

    /** The least number from 1 to {@code most} that passes a test which all larger numbers pass too. */
    private static OptionalInt least(int most, IntPredicate passes) {
        int low = 1;
        int high = most + 1;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (passes.test(middle)) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low > most ? OptionalInt.empty() : OptionalInt.of(low);
    }
}
