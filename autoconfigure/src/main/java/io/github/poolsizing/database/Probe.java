package io.github.poolsizing.database;

import io.github.poolsizing.sizing.Input;
import io.github.poolsizing.sizing.Server;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Asks one pool's server about itself and the fleet. Give it a connection that nobody else is using: where auto-commit
 * is off, it ends the transaction. For one thread at a time.
 */
public final class Probe {

    /** The queries take milliseconds. After this long without an answer, the driver gives the connection up. */
    public static final Duration TIMEOUT = Duration.ofSeconds(5);

    private static final Duration LIMITS_EVERY = Duration.ofMinutes(5);
    private static final Duration RATIONED_LIMITS_EVERY = Duration.ofDays(1);

    private final List<Dialect> dialects;

    /** What is known without asking, which no answer overrides. */
    private final Input<Boolean> pooler;

    /** As of the last reading of the server. */
    private volatile @Nullable Boolean pooled;

    private volatile boolean rationed;

    /** A probe that counts as a replica of its own. */
    public Probe(String service) {
        this(service, UUID.randomUUID().toString());
    }

    /** A probe that finds out by itself whether there is a pooler. */
    public Probe(String service, String instance) {
        this(service, instance, Input.unknown("not set"), null);
    }

    /** A probe with a fixed id, which knows of no connections but those that the server shows. */
    public Probe(String service, String instance, Input<Boolean> declaredPooler, @Nullable String jdbcUrl) {
        this(service, () -> instance, server -> 0, declaredPooler, jdbcUrl);
    }

    /**
     * A probe for one of a replica's pools.
     *
     * @param service the name that all replicas share
     * @param instance random, and the same for all pools of this replica
     * @param ownOpen the connections of all those pools to the server with a given {@link Census#identity}
     * @param declaredPooler known where the user said whether there is one
     */
    public Probe(
            String service,
            Supplier<String> instance,
            ToIntFunction<String> ownOpen,
            Input<Boolean> declaredPooler,
            @Nullable String jdbcUrl) {
        Supplier<Tag> tag = () -> new Tag(service, instance.get());
        this.dialects = List.of(new PostgresDialect(tag), new MySqlDialect(tag, ownOpen));
        this.pooler = declaredPooler.known() ? declaredPooler : Poolers.byUrl(jdbcUrl);
    }

    /** Whether there is a pooler, as far as that is known without SQL. */
    public Input<Boolean> pooler() {
        return pooler;
    }

    /**
     * The driver properties to add before the pool starts, so that a census can count its connections. Empty where
     * that cannot work.
     *
     * @param jdbcUrl null where the pool connects through a {@code DataSource} and not by URL
     */
    public Map<String, String> tag(@Nullable String jdbcUrl, Properties dataSourceProperties) {
        Map<String, String> added = new HashMap<>();
        // A pooler would have to rename a server connection each time that it passes to another replica.
        if (jdbcUrl != null && !pooler.orElse(false)) {
            dialects.forEach(dialect -> added.putAll(dialect.tag(jdbcUrl, dataSourceProperties)));
        }
        return Map.copyOf(added);
    }

    /** The server's limits, reserves and cores. An input that cannot be read is unknown, and says why. */
    public Server server(Connection connection) throws SQLException {
        return ask(connection, (dialect, c) -> learn(dialect, dialect.server(c)), Server::unknown);
    }

    /** Has {@code reader} describe a server that no dialect knows. Empty for any other server. */
    public Optional<Server> otherServer(Connection connection, ServerReader reader) throws SQLException {
        for (Dialect dialect : dialects) {
            if (dialect.speaksTo(connection.getMetaData())) {
                return Optional.empty();
            }
        }
        return guarded(connection, () -> reader.read(connection)).map(server -> server.reachedThrough(pooler));
    }

    /** After {@link #server}, a cheaper way to notice a new limit of the account or the database. */
    public Server accountLimits(Connection connection) throws SQLException {
        return ask(connection, (dialect, c) -> learn(dialect, dialect.accountLimits(c)), Server::unknown);
    }

    /** Counts the replicas, in one small query. Where they cannot be counted it reads only the clock. */
    public Census census(Connection connection) throws SQLException {
        return ask(connection, this::takeCensus, Census::unknown);
    }

    /** What this replica's sessions are doing. Only after a census has succeeded, and then from any thread. */
    public Input<Activity> activity(Connection connection) throws SQLException {
        return ask(connection, Probe::activityWithBlocker, Input::unknown);
    }

    private static Input<Activity> activityWithBlocker(Dialect dialect, Connection connection) throws SQLException {
        Input<Activity> shown = dialect.activity(connection);
        return shown.known() && shown.get().waitingForLock() > 0
                ? Input.of(shown.get().blockedBy(dialect.blocker(connection).orElse(Blocker.HIDDEN)), shown.source())
                : shown;
    }

    /** Who the server is and which sessions it has. From any thread. Empty where no dialect speaks to it. */
    public Optional<Sighting> sighting(Connection connection) throws SQLException {
        return ask(connection, (dialect, c) -> Optional.of(dialect.sighting(c)), why -> Optional.empty());
    }

    /** Whether the account has so few queries an hour that they are to be left to the application. */
    public boolean rationed() {
        return rationed;
    }

    /** How long the last answer of {@link #server} is good for. */
    public Duration limitsLast() {
        return dialects.stream()
                .flatMap(dialect -> dialect.serverQueries().stream())
                .flatMap(query -> query.retryIn().stream())
                .filter(retry -> !retry.isNegative())
                .min(Comparator.naturalOrder())
                .orElse(rationed ? RATIONED_LIMITS_EVERY : LIMITS_EVERY);
    }

    private Server learn(Dialect dialect, Server own) {
        Server server = own.reachedThrough(pooler.known() ? pooler : own.pooler());
        pooled = server.pooler().orElse(false);
        rationed = dialect.queriesRationed();
        return server;
    }

    private Census takeCensus(Dialect dialect, Connection connection) throws SQLException {
        if (pooled == null) {
            learn(dialect, dialect.server(connection));
        }
        if (rationed) {
            return Census.unknown("a census would eat into the account's MAX_QUERIES_PER_HOUR");
        }
        Input<Census> census = Boolean.TRUE.equals(pooled)
                ? Input.unknown("a pooler stands before the server and hides its clients")
                : dialect.census(connection);
        return census.known() ? census.get() : Census.uncounted(census.source(), dialect.clock(connection));
    }

    private <T> T ask(Connection connection, Question<T> question, Function<String, T> unknown) throws SQLException {
        DatabaseMetaData metaData = connection.getMetaData();
        for (Dialect dialect : dialects) {
            if (dialect.speaksTo(metaData)) {
                return guarded(connection, () -> question.ask(dialect, connection));
            }
        }
        return unknown.apply("there is no probe for " + metaData.getDatabaseProductName() + " "
                + metaData.getDatabaseMajorVersion());
    }

    private static <T> T guarded(Connection connection, Reading<T> reading) throws SQLException {
        try (NetworkTimeout timeout = new NetworkTimeout(connection, (int) TIMEOUT.toMillis());
                Cleanup transaction = () -> endTransaction(connection)) {
            return reading.read();
        }
    }

    /**
     * Commits, because with auto-commit off HikariCP leaves a new connection's schema and init SQL uncommitted. A
     * rollback would undo them for every later borrower.
     */
    private static void endTransaction(Connection connection) throws SQLException {
        if (!connection.getAutoCommit()) {
            connection.commit();
        }
    }

    private interface Reading<T> {
        T read() throws SQLException;
    }

    private interface Question<T> {
        T ask(Dialect dialect, Connection connection) throws SQLException;
    }

    /** Unlike a finally block, a resource that fails on a broken connection does not hide the first exception. */
    private interface Cleanup extends AutoCloseable {
        @Override
        void close() throws SQLException;
    }
}
