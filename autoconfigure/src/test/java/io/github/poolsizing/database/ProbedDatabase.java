package io.github.poolsizing.database;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.poolsizing.fixture.Database;
import io.github.poolsizing.fixture.Postgres;
import io.github.poolsizing.sizing.Server;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.AfterEach;

/** Gives each test a fresh database, and fails it if the server logged an error meanwhile. */
abstract class ProbedDatabase {

    final Database database = Postgres.shared().newDatabase();
    final Probe probe = new Probe("orders", "one");

    private int logStart = Postgres.shared().log().length();

    @AfterEach
    void provokedNoError() {
        try (database) {
            assertThat(takeLog()).doesNotContain("ERROR:", "WARNING:");
        }
    }

    /** What the server logged since the last call. */
    String takeLog() {
        String log = Postgres.shared().log().substring(logStart);
        logStart += log.length();
        return log;
    }

    /** Runs {@code sql} as the superuser, with the test's role in place of {@code app_role}. */
    void admin(String sql) {
        database.admin(sql.replace("app_role", database.user()));
    }

    Server server() throws SQLException {
        try (Connection connection = database.connect()) {
            return probe.server(connection);
        }
    }

    static String query(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(sql)) {
            row.next();
            return row.getString(1);
        }
    }
}
