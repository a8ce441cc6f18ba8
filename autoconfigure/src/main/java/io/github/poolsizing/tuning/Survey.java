package io.github.poolsizing.tuning;

import io.github.poolsizing.control.SharedClock;
import io.github.poolsizing.database.Activity;
import io.github.poolsizing.database.Census;
import io.github.poolsizing.database.Probe;
import io.github.poolsizing.database.Refusals;
import io.github.poolsizing.hikari.GatedPool;
import io.github.poolsizing.sizing.Declared;
import io.github.poolsizing.sizing.Finding;
import io.github.poolsizing.sizing.Input;
import io.github.poolsizing.sizing.Observed;
import io.github.poolsizing.sizing.Plan;
import io.github.poolsizing.sizing.Server;
import io.github.poolsizing.sizing.Sizing;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** What one pool's database has said, and when to ask again. It is asked on a worker thread and read from memory. */
final class Survey {

    private static final Log LOG = LogFactory.getLog(Survey.class);

    private static final Duration BORROW_TIMEOUT = Duration.ofSeconds(1);
    private static final Duration CENSUS_EVERY = Duration.ofSeconds(2);
    private static final Duration LIMITS_EVERY = Duration.ofMinutes(5);

    private final GatedPool pool;
    private final Declared declared;
    private final @Nullable Probe probe;

    private volatile Server server;
    private volatile Input<Integer> replicas;
    private volatile SharedClock clock = SharedClock.LOCAL;
    private volatile @Nullable Activity activity;
    private volatile long activityExpires;
    private volatile int poolsOnServer = 1;
    private volatile boolean answered;
    private volatile @Nullable Finding failure;
    private volatile boolean used = true;
    private volatile long censusDue = System.nanoTime();
    private long limitsDue = System.nanoTime();

    Survey(GatedPool pool, PoolSettings settings, String instance) {
        this.pool = pool;
        this.declared = settings.declared();
        this.probe = settings.probe() ? new Probe(settings.service(), instance) : null;
        String why = probe == null ? "poolsizing.database.probe is false" : "the database has not been read yet";
        this.server = Server.unknown(why);
        this.replicas = Input.unknown(why);
        this.answered = probe == null;
        if (probe != null) {
            pool.addDriverProperties(probe::tag);
        }
    }

    Observed observed() {
        return new Observed(server, replicas, pool.gate().nesting(), poolsOnServer);
    }

    void sharesServerWith(int pools) {
        poolsOnServer = pools;
    }

    /** The database's clock where it is known, since that is the one clock that replicas share. */
    long clockMillis() {
        return clock.millisAt(System.currentTimeMillis());
    }

    /** Whether the first attempt is over, for better or worse. */
    boolean answered() {
        return answered;
    }

    Optional<Finding> finding() {
        return Optional.ofNullable(failure);
    }

    /** A new instance with each census. Empty where it is unknown or stale. */
    Optional<Activity> activity() {
        return Optional.ofNullable(activity).filter(any -> System.nanoTime() - activityExpires < 0);
    }

    /** While the server has no connection for this pool, a sentence that names the limit. */
    Optional<String> serverFull() {
        return Refusals.isRefusal(pool.capacity().connectFailure())
                ? Optional.of("The server refuses new connections.")
                : Optional.empty();
    }

    Optional<Duration> serverIdleTimeout() {
        return Optional.ofNullable(server.idleTimeout().value());
    }

    /** Null leaves an input as it is. */
    Plan whatIf(@Nullable Integer replicas, @Nullable BigDecimal databaseCores) {
        return Sizing.whatIf(declared, observed(), replicas, databaseCores);
    }

    void poolWasUsed() {
        used = true;
    }

    /** A pool without traffic is left alone, so that its idle connections can time out. */
    boolean due() {
        return probe != null && used && pool.started() && System.nanoTime() - censusDue >= 0;
    }

    /** For one thread at a time. */
    void run() throws InterruptedException {
        if (probe == null) {
            return;
        }
        used = false;
        try (Connection connection = pool.borrowOwn(BORROW_TIMEOUT)) {
            boolean readLimits = System.nanoTime() - limitsDue >= 0;
            Server read = readLimits ? probe.server(connection) : server;
            long asked = System.currentTimeMillis();
            Census census = probe.census(connection);
            if (census.clock().known()) {
                clock = clock.corrected(asked, census.clock().get().toEpochMilli(), System.currentTimeMillis());
            }
            replicas = census.replicas();
            activityExpires = System.nanoTime() + 3 * CENSUS_EVERY.toNanos();
            activity = census.activity();
            if (readLimits) {
                server = read;
                limitsDue = System.nanoTime() + LIMITS_EVERY.toNanos();
            }
            failure = null;
        } catch (SQLException | RuntimeException e) {
            LOG.debug("Could not read the database", e);
            limitsDue = System.nanoTime(); // the next answer may come from another server
            used = !answered || used;
            // The driver's message can quote SQL or a URL, so only the kind of failure is shown.
            String state =
                    e instanceof SQLException sql && sql.getSQLState() != null ? ", SQLSTATE " + sql.getSQLState() : "";
            failure = new Finding(
                    "PROBE_FAILED",
                    "The database could not be read (" + e.getClass().getSimpleName() + state
                            + "). The size rests on what was declared or read earlier.",
                    "It is tried again while the pool is in use. If this stays, declare poolsizing.database.cores and"
                            + " poolsizing.database.max-connections.");
        } finally {
            answered = true;
            censusDue = System.nanoTime() + CENSUS_EVERY.toNanos();
        }
    }
}
