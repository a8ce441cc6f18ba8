package io.github.poolsizing.database;

import java.sql.SQLException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tells a server that has no slot from one that is down, by codes and never by message text. */
public final class Refusals {

    private static final String POSTGRES = "53300";

    /** PgBouncer gives this code to all of its own errors. From a server it means a broken protocol. */
    private static final String PGBOUNCER = "08P01";

    /** MySQL's and MariaDB's max_connections, max_user_connections, and a limit of the account. */
    private static final Set<Integer> MYSQL = Set.of(1040, 1203, 1226);

    /** Causes can form a cycle. */
    private static final int DEEPEST_CAUSE = 10;

    private Refusals() {}

    public static boolean isRefusal(@Nullable Throwable failure, boolean behindPooler) {
        Throwable cause = failure;
        for (int depth = 0; cause != null && depth < DEEPEST_CAUSE; depth++, cause = cause.getCause()) {
            if (cause instanceof SQLException sql
                    && (POSTGRES.equals(sql.getSQLState())
                            || (behindPooler && PGBOUNCER.equals(sql.getSQLState()))
                            || MYSQL.contains(sql.getErrorCode()))) {
                return true;
            }
        }
        return false;
    }
}
