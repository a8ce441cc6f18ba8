package io.github.poolsizing.sizing;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.OptionalInt;

/**
 * The most that one pool may open, so that the whole fleet stays under the database's limit during a rollout.
 *
 * <pre>
 * usable  = min(server limit - the server's reserves, role limit, database limit, declared limit)
 * budget  = floor(usable * share) - reserve
 * peak    = replicas + ceil(replicas * surge)
 * ceiling = min(floor(budget / peak / pools), max-size), at least 1
 * </pre>
 */
final class Ceiling {

    static final Amount RESERVE = Amount.percent(10);

    /** One slot for an administrator, and one for a migration or a newcomer. */
    static final int LEAST_RESERVE = 2;

    private final Declared declared;
    private final Observed observed;
    private final Input<Integer> replicas;
    private final Worksheet sheet;

    /** Takes as {@code replicas} the most that are declared or seen. */
    Ceiling(Declared declared, Observed observed, Input<Integer> replicas, Worksheet sheet) {
        this.declared = declared;
        this.observed = observed;
        this.replicas = replicas;
        this.sheet = sheet;
    }

    int compute() {
        OptionalInt usable = usable();
        int ceiling = usable.isPresent() ? split(budget(usable.getAsInt()), peak()) : Integer.MAX_VALUE;
        if (usable.isEmpty()) {
            reportUnknown(
                    "LIMIT_UNKNOWN",
                    "The database's connection limit is unknown ("
                            + observed.server().limit().source() + ")",
                    "Set poolsizing.database.max-connections.");
        }
        if (!replicas.known()) {
            reportUnknown(
                    "REPLICAS_UNKNOWN",
                    "The number of replicas is unknown (" + replicas.source() + ")",
                    "Set poolsizing.replicas.count, and poolsizing.replicas.max if an autoscaler adds more.");
        }
        if (declared.maxSize().known()) {
            return cut(
                    ceiling,
                    declared.maxSize().get(),
                    "from " + declared.maxSize().source());
        }
        if (usable.isEmpty() || !replicas.known()) {
            String missing = usable.isEmpty() ? "connection limit" : "number of replicas";
            return cut(ceiling, Sizing.BLIND_SIZE, "HikariCP's default, as the " + missing + " is unknown");
        }
        return ceiling;
    }

    private OptionalInt usable() {
        Server server = observed.server();
        Map<String, Integer> limits = new LinkedHashMap<>();
        if (server.limit().known()) {
            int limit = server.limit().get();
            int reserved = server.reserved().orElse(0);
            limits.put("server limit " + limit + " - " + reserved + " that it reserves", Math.max(0, limit - reserved));
        }
        addLimit(limits, "role limit", server.roleLimit());
        addLimit(limits, "database limit", server.databaseLimit());
        addLimit(limits, "declared limit", declared.maxConnections());
        OptionalInt usable =
                limits.values().stream().mapToInt(Integer::intValue).min();
        usable.ifPresent(slots -> sheet.explain(
                "usable: %s%s = %s",
                limits.size() > 1 ? "the lowest of " : "", String.join(", ", limits.keySet()), slots));
        return usable;
    }

    private static void addLimit(Map<String, Integer> limits, String name, Input<Integer> limit) {
        if (limit.known()) {
            limits.put(name + " " + limit.get(), limit.get());
        }
    }

    private long budget(int usable) {
        Amount share = declared.share().get();
        long reserve = declared.reserve().known()
                ? part(declared.reserve().get(), usable, RoundingMode.CEILING)
                : Math.max(LEAST_RESERVE, part(RESERVE, usable, RoundingMode.CEILING));
        long budget = part(share, usable, RoundingMode.FLOOR) - reserve;
        sheet.explain("budget: %s usable%s - %s in reserve = %s", usable, Worksheet.times(share), reserve, budget);
        return budget;
    }

    private long peak() {
        int steady = Math.max(1, replicas.orElse(1));
        Amount surge = declared.surge().get();
        long extra = part(surge, steady, RoundingMode.CEILING);
        sheet.explain(
                "peak: %s%s + %s during a rollout (surge %s) = %s",
                Worksheet.count(steady, "replica"), replicas.known() ? "" : " (assumed)", extra, surge, steady + extra);
        return steady + extra;
    }

    private int split(long budget, long peak) {
        int pools = Math.max(1, observed.poolsOnServer());
        long each = Math.max(0, budget) / peak / pools;
        sheet.explain(
                "ceiling: budget %s / %s at peak%s = %s",
                budget,
                Worksheet.count(peak, "replica"),
                pools > 1 ? " / " + pools + " pools on this server" : "",
                each > 0 ? each : "less than 1, raised to 1");
        if (each == 0) {
            sheet.find(
                    "FLEET_DOES_NOT_FIT",
                    "At one connection for each pool, " + Worksheet.count(peak, "replica") + " at peak would take "
                            + peak * pools + ", and the budget is " + Math.max(0, budget)
                            + ". The server may refuse some.",
                    "Raise the connection limit or poolsizing.database.share, lower the replicas, the surge or"
                            + " poolsizing.database.reserve, or use a pooler such as PgBouncer.");
        }
        return (int) Math.max(1, each);
    }

    private int cut(int ceiling, int most, String why) {
        if (most >= ceiling) {
            return ceiling;
        }
        sheet.explain("ceiling: at most %s, %s", most, why);
        return most;
    }

    private void reportUnknown(String code, String fact, String action) {
        String consequence = declared.maxSize().known()
                ? ", so nothing checks that the whole fleet fits at "
                        + declared.maxSize().get() + " each."
                : ", so the ceiling is at most " + Sizing.BLIND_SIZE + ".";
        sheet.find(code, fact + consequence, action);
    }

    /** Stops at the largest int, so that sums and products of two results fit a long. */
    private static long part(Amount amount, int whole, RoundingMode rounding) {
        return amount.of(BigDecimal.valueOf(whole))
                .min(BigDecimal.valueOf(Integer.MAX_VALUE))
                .setScale(0, rounding)
                .longValue();
    }
}
