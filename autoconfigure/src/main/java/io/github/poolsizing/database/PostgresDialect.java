package io.github.poolsizing.database;

import io.github.poolsizing.sizing.Input;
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
    private static final String POOLER = "a pooler stands before the server";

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
        // Only our own role's rows count, so that no other role can shrink our pools by copying the mark.
        this.censusQuery = """
                SELECT pg_backend_pid() AS pid, (extract(epoch FROM clock_timestamp()) * 1000000)::bigint AS micros,
                       strpos(current_setting('application_name'), '%1$s') > 0 AS tagged,
                       count(DISTINCT left(split_part(application_name, '%2$s', 2), 8)) AS replicas,
                       count(*) FILTER (WHERE own AND state = 'active' AND NOT locked) AS running,
                       count(*) FILTER (WHERE own AND locked) AS locked,
                       count(*) FILTER (WHERE own AND state LIKE 'idle in%%') AS in_transaction
                FROM pg_stat_activity,
                     LATERAL (SELECT strpos(application_name, '%1$s') > 0 AND pid <> pg_backend_pid()
                                       AND backend_type = 'client backend' AS own,
                                     wait_event_type IS NOT DISTINCT FROM 'Lock' AS locked) AS kind
                WHERE usename = session_user AND strpos(application_name, '%2$s') > 0""".formatted(tag.mark(), tag.servicePrefix());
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
            if (behindPooler(connection, row.getInt("pid"))) {
                Input<Integer> unknown = Input.unknown(POOLER + ", whose limits are not this pool's");
                return new Server(serverCores, unknown, unknown, unknown, unknown, Input.unknown(POOLER));
            }
            return new Server(
                    serverCores,
                    limit(row.getInt("max_connections"), "the server's max_connections"),
                    reserved(row),
                    ordinaryLimit(row, "rolconnlimit", "the role's CONNECTION LIMIT"),
                    ordinaryLimit(row, "datconnlimit", "the database's CONNECTION LIMIT"),
                    row.getLong("idle_millis") > 0
                            ? Input.of(
                                    Duration.ofMillis(row.getLong("idle_millis")), "the server's idle_session_timeout")
                            : Input.unknown("idle_session_timeout is not set"));
        }
    }

    @Override
    public Census census(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(censusQuery)) {
            row.next();
            Instant clock = Instant.EPOCH.plus(row.getLong("micros"), ChronoUnit.MICROS);
            Input<Integer> replicas = replicas(connection, row);
            Activity activity = new Activity(row.getInt("running"), row.getInt("locked"), row.getInt("in_transaction"));
            return new Census(
                    replicas, Input.of(clock, "the server's clock_timestamp()"), replicas.known() ? activity : null);
        }
    }

    private static Input<Integer> replicas(Connection connection, ResultSet row) throws SQLException {
        if (behindPooler(connection, row.getInt("pid"))) {
            return Input.unknown(POOLER + " and hides its clients");
        }
        if (!row.getBoolean("tagged") || row.getInt("replicas") == 0) {
            return Input.unknown("this pool's connections carry no census tag in application_name");
        }
        return Input.of(row.getInt("replicas"), "counted in pg_stat_activity");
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

    /** A pooler answers the login itself, and so gives the driver a process id of its own making. */
    private static boolean behindPooler(Connection connection, int serverPid) throws SQLException {
        try {
            ClassLoader loader = connection.unwrap(Connection.class).getClass().getClassLoader();
            Class<?> driver = Class.forName("org.postgresql.PGConnection", false, loader);
            return connection.isWrapperFor(driver)
                    && (int) driver.getMethod("getBackendPID").invoke(connection.unwrap(driver)) != serverPid;
        } catch (ReflectiveOperationException otherDriver) {
            return false;
        }
    }

    private static boolean hasParameter(String jdbcUrl, String name) {
        return jdbcUrl.matches("(?s).*[?&]" + name + "([=&].*)?");
    }
}
