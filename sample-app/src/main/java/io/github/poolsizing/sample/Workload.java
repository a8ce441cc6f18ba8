package io.github.poolsizing.sample;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Locale;
import java.util.concurrent.ThreadLocalRandom;
import javax.sql.DataSource;

/** Kinds of request whose best pool sizes lie far apart. */
public enum Workload {
    /** All of a borrow is work for the database's cores. */
    CPU_BOUND,
    /** Every transaction updates the same branch, so more connections only wait for its lock. */
    HOT_ROWS,
    /** Four queries in a transaction, with 1 ms after each that stands in for a network. */
    CHATTY,
    /** One query, then 20 ms inside the transaction, as when it calls another service. */
    LONG_HOLD,
    /** Nine short queries to one long hold. */
    MIXED;

    private static final int ACCOUNTS = 100_000;
    private static final int TELLERS = 10;

    /** Serves one request on one borrowed connection. */
    public void run(DataSource pool) throws SQLException, InterruptedException {
        try (Connection connection = pool.getConnection()) {
            run(connection);
        }
    }

    public void run(Connection connection) throws SQLException, InterruptedException {
        switch (this) {
            case CPU_BOUND -> sum(connection, 3000);
            case HOT_ROWS -> deposit(connection);
            case CHATTY -> sumAndWait(connection, 4, 1);
            case LONG_HOLD -> sumAndWait(connection, 1, 20);
            case MIXED -> {
                if (upTo(10) == 1) {
                    LONG_HOLD.run(connection);
                } else {
                    sum(connection, 500);
                }
            }
        }
    }

    /** The name that users type, such as {@code hot-rows}. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    private static void deposit(Connection connection) throws SQLException {
        connection.setAutoCommit(false);
        execute(
                connection,
                "update poolsizing_sample.accounts set balance = balance + 1 where aid = ?",
                upTo(ACCOUNTS));
        execute(connection, "update poolsizing_sample.tellers set balance = balance + 1 where tid = ?", upTo(TELLERS));
        execute(connection, "update poolsizing_sample.branches set balance = balance + 1 where bid = ?", 1);
        connection.commit();
    }

    private static void sumAndWait(Connection connection, int times, int millis)
            throws SQLException, InterruptedException {
        connection.setAutoCommit(false);
        for (int i = 0; i < times; i++) {
            sum(connection, 500);
            Thread.sleep(millis);
        }
        connection.commit();
    }

    private static void sum(Connection connection, int rows) throws SQLException {
        int first = upTo(ACCOUNTS - rows);
        String sql = "select sum(balance) from poolsizing_sample.accounts where aid >= ? and aid < ?";
        execute(connection, sql, first, first + rows);
    }

    private static void execute(Connection connection, String sql, int... parameters) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < parameters.length; i++) {
                statement.setInt(i + 1, parameters[i]);
            }
            statement.execute();
        }
    }

    private static int upTo(int last) {
        return ThreadLocalRandom.current().nextInt(1, last + 1);
    }
}
