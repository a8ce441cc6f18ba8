package io.github.poolsizing.database;

import io.github.poolsizing.sizing.Input;
import io.github.poolsizing.sizing.Occupancy;
import io.github.poolsizing.sizing.Server;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;

/** PostgreSQL through its own driver. Statements are plain, because a prepared one would stay in the session. */
final class PostgresDialect implements Dialect {

    private static final String NAME = "ApplicationName";
    private static final String MIN_VERSION = "assumeMinServerVersion";
    private static final int NAME_LENGTH = 63;
    private static final String UNTAGGED = "this pool's connections carry no census tag in application_name: the pool"
            + " was running before the starter saw it, does not connect by URL, or has its name set elsewhere";
    private static final String MICROS = "(extract(epoch FROM clock_timestamp()) * 1000000)::bigint AS micros";

    /** Each is null on a server that does not have it. */
    private static final List<String> RESERVES = List.of(
            "superuser_reserved_connections",
            "reserved_connections",
            "rds.rds_reserved_connections",
            "rds.rds_superuser_reserved_connections");

    // Limits bind the role that logged in, whatever SET ROLE has made current since.
    private static final String LIMITS = """
            SELECT pg_backend_pid() AS pid, current_setting('max_connections') AS max_connections,
                   r.rolsuper, r.rolconnlimit, d.datconnlimit, %s,
                   (SELECT setting::bigint FROM pg_settings WHERE name = 'idle_session_timeout') AS idle_millis
            FROM pg_roles r, pg_database d
            WHERE r.rolname = session_user AND d.datname = current_database()""".formatted(String.join(
            ", ",
            RESERVES.stream()
                    .map(name -> "current_setting('%1$s', true) AS \"%1$s\"".formatted(name))
                    .toList()));

    private final Tag tag;
    private final String censusQuery;
    private final PostgresCores cores = new PostgresCores();

    PostgresDialect(Tag tag) {
        this.tag = tag;
        // Only our own role's rows count as replicas, so that no other role can shrink our pools by copying the mark.
        // Other roles' rows hide their backend_type, but background processes lack a database or a user.
        this.censusQuery = """
                SELECT %3$s,
                       extract(epoch FROM pg_postmaster_start_time())::text AS started,
                       strpos(current_setting('application_name'), '%1$s') > 0 AS tagged,
                       count(DISTINCT left(split_part(application_name, '%2$s', 2), 8))
                         FILTER (WHERE same_role AND same_service) AS replicas,
                       count(*) AS on_server,
                       count(*) FILTER (WHERE same_role) AS of_role,
                       count(*) FILTER (WHERE datname = current_database()) AS in_database,
                       count(*) FILTER (WHERE same_service) AS of_service,
                       count(*) FILTER (WHERE own AND state = 'active' AND NOT locked) AS running,
                       count(*) FILTER (WHERE own AND locked) AS locked,
                       count(*) FILTER (WHERE own AND state LIKE 'idle in%%') AS in_transaction
                FROM pg_stat_activity,
                     LATERAL (SELECT usename = session_user AS same_role,
                                     strpos(application_name, '%2$s') > 0 AS same_service,
                                     strpos(application_name, '%1$s') > 0 AND pid <> pg_backend_pid() AS own,
                                     wait_event_type IS NOT DISTINCT FROM 'Lock' AS locked) AS kind
                WHERE datid IS NOT NULL AND usesysid IS NOT NULL
                  AND coalesce(backend_type, 'client backend') = 'client backend'""".formatted(tag.mark(), tag.servicePrefix(), MICROS);
    }

    @Override
    public boolean speaksTo(DatabaseMetaData metaData) throws SQLException {
        // Older servers, and Redshift, which calls itself version 8, would answer these queries with errors.
        return "PostgreSQL".equals(metaData.getDatabaseProductName()) && metaData.getDatabaseMajorVersion() >= 10;
    }

    @Override
    public Map<String, String> tag(String jdbcUrl, Properties properties) {
        // The driver prefers the URL's parameters to properties.
        if (!jdbcUrl.startsWith("jdbc:postgresql:") || hasParameter(jdbcUrl, NAME)) {
            return Map.of();
        }
        String name = tag.label(Objects.toString(properties.get(NAME), tag.service()), NAME_LENGTH);
        if (properties.containsKey(MIN_VERSION) || hasParameter(jdbcUrl, MIN_VERSION)) {
            return Map.of(NAME, name);
        }
        // Otherwise the driver sends the name by SET, which RESET ALL undoes and which pins an RDS Proxy connection.
        return Map.of(NAME, name, MIN_VERSION, "9.0");
    }

    @Override
    public Server server(Connection connection) throws SQLException {
        Input<BigDecimal> serverCores = cores.read(connection);
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(LIMITS)) {
            row.next();
            return new Server(
                    serverCores,
                    limit(row.getInt("max_connections"), "the server's max_connections"),
                    reserved(row),
                    ordinaryLimit(row, "rolconnlimit", "the role's CONNECTION LIMIT"),
                    ordinaryLimit(row, "datconnlimit", "the database's CONNECTION LIMIT"),
                    row.getLong("idle_millis") > 0
                            ? Input.of(
                                    Duration.ofMillis(row.getLong("idle_millis")), "the server's idle_session_timeout")
                            : Input.unknown("idle_session_timeout is not set"),
                    Poolers.bySession(connection, row.getInt("pid")));
        }
    }

    @Override
    public Census census(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(censusQuery)) {
            row.next();
            boolean tagged = row.getBoolean("tagged") && row.getInt("replicas") > 0;
            return new Census(
                    tagged ? Input.of(row.getInt("replicas"), "counted in pg_stat_activity") : Input.unknown(UNTAGGED),
                    clock(row),
                    tagged
                            ? new Activity(row.getInt("running"), row.getInt("locked"), row.getInt("in_transaction"))
                            : null,
                    new Occupancy(
                            row.getInt("on_server"),
                            row.getInt("of_role"),
                            row.getInt("in_database"),
                            row.getInt("of_service")),
                    row.getString("started"));
        }
    }

    @Override
    public Input<Instant> clock(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery("SELECT " + MICROS)) {
            row.next();
            return clock(row);
        }
    }

    private static Input<Instant> clock(ResultSet row) throws SQLException {
        return Input.of(Instant.EPOCH.plus(row.getLong("micros"), ChronoUnit.MICROS), "the server's clock_timestamp()");
    }

    /** A superuser could take these slots, but they are how an administrator gets into a full server. */
    private static Input<Integer> reserved(ResultSet row) throws SQLException {
        int total = 0;
        List<String> names = new ArrayList<>();
        for (String name : RESERVES) {
            String slots = row.getString(name);
            if (slots != null && slots.matches("[1-9]\\d{0,6}")) {
                total += Integer.parseInt(slots);
                names.add(name);
            }
        }
        return Input.of(
                total, names.isEmpty() ? "the server reserves none" : "the server's " + String.join(" + ", names));
    }

    private static Input<Integer> ordinaryLimit(ResultSet row, String column, String source) throws SQLException {
        return row.getBoolean("rolsuper")
                ? Input.unknown(source + " does not bind a superuser")
                : limit(row.getInt(column), source);
    }

    private static Input<Integer> limit(int value, String source) {
        return value < 0 ? Input.unknown(source + " is not set") : Input.of(value, source);
    }

    private static boolean hasParameter(String jdbcUrl, String name) {
        return jdbcUrl.matches("(?s).*[?&]" + name + "([=&].*)?");
    }
}
