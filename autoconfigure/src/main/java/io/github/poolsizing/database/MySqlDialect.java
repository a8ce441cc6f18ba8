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
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;

/**
 * MySQL and MariaDB, through the driver of either.
 *
 * <p>An ordinary account sees no name on a connection, and client hosts undercount behind NAT. So one connection of
 * each replica holds two named locks, which nobody waits for and which end with it. The lock named after the instance
 * keeps the replica's other connections from doing the same. The one named after the connection's id is what siblings
 * find from the process list.
 */
final class MySqlDialect implements Dialect {

    /** SHOW leaves out a variable that the server does not have, where SELECT would fail. */
    private static final String LIMITS = """
            SHOW VARIABLES WHERE Variable_name IN ('max_connections', 'max_user_connections', 'wait_timeout',
                                                   'thread_pool_size', 'pseudo_thread_id', 'wsrep_on')""";

    private static final String MICROS = "TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(6))";

    private static final String CENSUS = """
            SELECT %1$s AS micros, CONCAT_WS(':', @@hostname, @@port, @@server_id, @@max_connections) AS server_key,
                   (SELECT VARIABLE_VALUE FROM %2$s WHERE VARIABLE_NAME = 'THREADS_CONNECTED') AS on_server,
                   (SELECT VARIABLE_VALUE FROM %2$s WHERE VARIABLE_NAME = 'INNODB_ROW_LOCK_CURRENT_WAITS') AS row_waits,
                   %3$s AS marked, account.*
            FROM (SELECT COUNT(*) AS of_role, SUM(%4$s) AS siblings, SUM(busy) AS busy,
                         SUM(busy AND (STATE LIKE 'Waiting for%%lock' OR STATE = 'User lock')) AS locked
                  FROM (SELECT ID, STATE, COMMAND IN ('Query', 'Execute') AND ID <> CONNECTION_ID()
                                 AND SUBSTRING_INDEX(HOST, ':', 1) = (
                                   SELECT SUBSTRING_INDEX(HOST, ':', 1) FROM information_schema.PROCESSLIST
                                   WHERE ID = CONNECTION_ID()) AS busy
                        FROM information_schema.PROCESSLIST
                        WHERE USER = SUBSTRING_INDEX(USER(), '@', 1)) AS sessions) AS account""";

    private final String takeLocks;
    private final String isSibling;

    /** Some versions of Galera answer a named lock with an error. */
    private volatile boolean galera;

    MySqlDialect(Tag tag) {
        this.takeLocks =
                "IF(IS_FREE_LOCK('%1$s') AND GET_LOCK('%1$s', 0), GET_LOCK(CONCAT('%2$s', CONNECTION_ID()), 0), 0)"
                        .formatted(tag.mark(), tag.servicePrefix());
        this.isSibling = "IS_USED_LOCK(CONCAT('%2$s', ID)) <=> ID AND NOT (IS_USED_LOCK('%1$s') <=> ID)"
                .formatted(tag.mark(), tag.servicePrefix());
    }

    @Override
    public boolean speaksTo(DatabaseMetaData metaData) throws SQLException {
        String product = metaData.getDatabaseProductName();
        return ("MySQL".equals(product) || "MariaDB".equals(product))
                && (isMariaDb(metaData) || metaData.getDatabaseMajorVersion() >= 8);
    }

    @Override
    public Map<String, String> tag(String jdbcUrl, Properties properties) {
        return Map.of();
    }

    @Override
    public Server server(Connection connection) throws SQLException {
        Map<String, String> variables = new HashMap<>();
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(LIMITS)) {
            while (rows.next()) {
                variables.put(rows.getString(1), rows.getString(2));
            }
        }
        galera = "ON".equals(variables.get("wsrep_on"));
        Input<Integer> threads = positive(variables, "thread_pool_size", "the server's");
        Input<Integer> idle = positive(variables, "wait_timeout", "the server's");
        String session = variables.get("pseudo_thread_id");
        return new Server(
                isMariaDb(connection.getMetaData()) && threads.known()
                        ? Input.of(BigDecimal.valueOf(threads.get()), "a hint: MariaDB's thread_pool_size")
                        : Input.unknown("the server does not tell an ordinary account its cores"),
                positive(variables, "max_connections", "the server's"),
                Input.of(0, "the administrator's slot comes on top of max_connections"),
                positive(variables, "max_user_connections", "the account's"),
                Input.unknown("the server has no limit per database"),
                idle.known() ? Input.of(Duration.ofSeconds(idle.get()), idle.source()) : Input.unknown(idle.source()),
                session == null
                        ? Input.unknown("the server does not tell its session's id")
                        : Poolers.bySession(connection, Long.parseUnsignedLong(session)));
    }

    @Override
    public Census census(Connection connection) throws SQLException {
        boolean locks = !galera;
        String query = CENSUS.formatted(
                MICROS,
                isMariaDb(connection.getMetaData())
                        ? "information_schema.GLOBAL_STATUS"
                        : "performance_schema.global_status",
                locks ? takeLocks : "0",
                locks ? isSibling : "0");
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(query)) {
            row.next();
            int ofRole = row.getInt("of_role");
            int busy = row.getInt("busy");
            // A wait for a row shows only in a counter of the whole server, so some of these may be other clients'.
            int locked = Math.min(busy, row.getInt("locked") + row.getInt("row_waits"));
            return new Census(
                    locks
                            ? Input.of(row.getInt("siblings") + 1, "counted by named locks in the process list")
                            : Input.unknown("a Galera cluster has no named locks to count replicas by"),
                    clock(row),
                    new Activity(busy - locked, locked, 0),
                    new Occupancy(row.getInt("on_server"), ofRole, 0, ofRole),
                    row.getString("server_key"));
        }
    }

    @Override
    public Input<Instant> clock(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery("SELECT " + MICROS + " AS micros")) {
            row.next();
            return clock(row);
        }
    }

    private static Input<Instant> clock(ResultSet row) throws SQLException {
        return Input.of(Instant.EPOCH.plus(row.getLong("micros"), ChronoUnit.MICROS), "the server's UTC_TIMESTAMP");
    }

    /** MySQL's driver calls every server MySQL. */
    private static boolean isMariaDb(DatabaseMetaData metaData) throws SQLException {
        return metaData.getDatabaseProductVersion().contains("MariaDB");
    }

    private static Input<Integer> positive(Map<String, String> variables, String name, String whose) {
        String value = variables.getOrDefault(name, "");
        return value.matches("[1-9]\\d{0,8}")
                ? Input.of(Integer.parseInt(value), whose + " " + name)
                : Input.unknown(whose + " " + name + " is not set");
    }
}
