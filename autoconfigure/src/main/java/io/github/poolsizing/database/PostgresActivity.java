package io.github.poolsizing.database;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * Reads what this replica's sessions are doing, also under the settings that hide that from a census.
 *
 * <ul>
 *   <li>A session that has set another role cannot see its siblings, so the query's own transaction uses the login's.
 *   <li>With {@code track_activities} off, the wait event stands in for the state. Servers before 14 show neither.
 *   <li>Where no busy session has the tag, those of the same role and database that have no tag at all count.
 * </ul>
 */
final class PostgresActivity {

    /** Of a session that runs a statement. */
    static final String SLEEPS = "(wait_event_type IN ('Timeout', 'Client', 'Extension') OR wait_event = 'SyncRep')";

    /**
     * A snapshot misses short statements on a server with few cores: the query takes a core itself, and a session that
     * waits for one still shows as idle. So this sets the times of the statements that have just ended against their span.
     */
    static final String JUST_BEFORE = """
            CASE WHEN count(*) FILTER (WHERE ended) >= 3
                 THEN extract(epoch FROM sum(state_change - query_start) FILTER (WHERE ended))
                      / nullif(extract(epoch FROM max(state_change) FILTER (WHERE ended)
                                                  - min(query_start) FILTER (WHERE ended)), 0) END AS just_before""";

    static final String ENDED =
            "state LIKE 'idle%' AND query_start > statement_timestamp() - interval '100 milliseconds' AS ended";

    private static final String QUERY = """
            SELECT pg_catalog.set_config('role', 'none', true);
            SELECT strpos(application_name, '%s') > 0 AS tagged,
                   count(*) FILTER (WHERE hidden) AS hidden,
                   count(*) FILTER (WHERE active AND NOT locked) AS running,
                   count(*) FILTER (WHERE active AND %s) AS sleeping,
                   count(*) FILTER (WHERE locked) AS locked,
                   count(*) FILTER (WHERE state LIKE 'idle in%%') AS in_transaction,
                   %s
            FROM pg_stat_activity,
                 LATERAL (SELECT state IS NULL OR state = 'disabled'
                                     AND current_setting('server_version_num')::int < 140000 AS hidden,
                                 state = 'active' OR state = 'disabled'
                                     AND wait_event IS DISTINCT FROM 'ClientRead' AS active,
                                 wait_event_type IS NOT DISTINCT FROM 'Lock' AS locked,
                                 %s) AS kind
            WHERE usename = session_user AND datname = current_database() AND pid <> pg_backend_pid()
              AND backend_type = 'client backend'
              AND (strpos(application_name, '%1$s') > 0 OR strpos(application_name, '[ps:') = 0)
            GROUP BY 1 ORDER BY 1 DESC""";

    private PostgresActivity() {}

    /** Null where the server hides what all of them do. */
    static @Nullable Activity read(Connection connection, Tag tag) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(QUERY.formatted(tag.mark(), SLEEPS, JUST_BEFORE, ENDED));
            statement.getMoreResults();
            try (ResultSet rows = statement.getResultSet()) {
                boolean hidden = false;
                while (rows.next()) {
                    Activity activity = new Activity(
                            rows.getInt("running"),
                            rows.getInt("sleeping"),
                            rows.getInt("locked"),
                            rows.getInt("in_transaction"),
                            rows.getDouble("just_before"));
                    if (activity.busy() > 0) {
                        return activity;
                    }
                    hidden |= rows.getInt("hidden") > 0;
                }
                return hidden ? null : new Activity(0, 0, 0, 0, 0);
            }
        }
    }
}
