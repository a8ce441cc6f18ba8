package io.github.poolsizing.database;

import io.github.poolsizing.sizing.Server;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Asks one pool's server about itself and the fleet. Give it a connection that nobody else is using: where auto-commit
 * is off, it ends the transaction.
 */
public final class Probe {

    /** The queries take milliseconds. After this long without an answer, the driver gives the connection up. */
    private static final Duration TIMEOUT = Duration.ofSeconds(5);

    private final List<Dialect> dialects;

    /** A probe that counts as a replica of its own. */
    public Probe(String service) {
        this(service, UUID.randomUUID().toString());
    }

    /**
     * A probe for one of a replica's pools.
     *
     * @param service the name that all replicas share
     * @param instance random, and the same for all pools of this replica
     */
    public Probe(String service, String instance) {
        this.dialects = List.of(new PostgresDialect(new Tag(service, instance)));
    }

    /**
     * The driver properties to add before the pool starts, so that a census can count its connections. Empty where
     * that cannot work.
     *
     * @param jdbcUrl null where the pool connects through a {@code DataSource} and not by URL
     */
    public Map<String, String> tag(@Nullable String jdbcUrl, Properties dataSourceProperties) {
        Map<String, String> added = new HashMap<>();
        if (jdbcUrl != null) {
            dialects.forEach(dialect -> added.putAll(dialect.tag(jdbcUrl, dataSourceProperties)));
        }
        return Map.copyOf(added);
    }

    /** The server's limits, reserves and cores. */
    public Server server(Connection connection) throws SQLException {
        return ask(connection, Dialect::server, Server::unknown);
    }

    /** Counts the replicas, in one small query. */
    public Census census(Connection connection) throws SQLException {
        return ask(connection, Dialect::census, Census::unknown);
    }

    private <T> T ask(Connection connection, Question<T> question, Function<String, T> unknown) throws SQLException {
        DatabaseMetaData metaData = connection.getMetaData();
        for (Dialect dialect : dialects) {
            if (dialect.speaksTo(metaData)) {
                return ask(connection, question, dialect);
            }
        }
        return unknown.apply("there is no probe for " + metaData.getDatabaseProductName() + " "
                + metaData.getDatabaseMajorVersion());
    }

    private static <T> T ask(Connection connection, Question<T> question, Dialect dialect) throws SQLException {
        int usualTimeout = connection.getNetworkTimeout();
        connection.setNetworkTimeout(Runnable::run, (int) TIMEOUT.toMillis());
        try (Cleanup timeout = () -> connection.setNetworkTimeout(Runnable::run, usualTimeout);
                Cleanup transaction = () -> endTransaction(connection)) {
            return question.ask(dialect, connection);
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

    private interface Question<T> {
        T ask(Dialect dialect, Connection connection) throws SQLException;
    }

    /** Unlike a finally block, a resource that fails on a broken connection does not hide the first exception. */
    private interface Cleanup extends AutoCloseable {
        @Override
        void close() throws SQLException;
    }
}
