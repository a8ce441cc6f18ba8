package io.github.poolsizing.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.verifyNoMoreInteractions;
import static org.mockito.Mockito.when;

import com.zaxxer.hikari.HikariDataSource;
import io.github.poolsizing.sizing.Server;
import java.net.SocketTimeoutException;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;

/** A probe borrows the application's connections, and must not change what the next borrower finds. */
class ProbeSessionTest extends ProbedDatabase {

    @ParameterizedTest
    @CsvSource({"true, false", "true, true", "false, false", "false, true"})
    void leavesTheConnectionAsItWas(boolean autoCommit, boolean readOnly) throws SQLException {
        admin("ALTER ROLE app_role SUPERUSER");
        try (Connection connection = database.connect()) {
            connection.setAutoCommit(autoCommit);
            connection.setReadOnly(readOnly);
            connection.setNetworkTimeout(Runnable::run, 60_000);

            // The driver would prepare a statement on the server at its fifth use.
            for (int i = 0; i < 6; i++) {
                assertThat(probe.server(connection).limit().known()).isTrue();
                assertThat(probe.census(connection).clock().known()).isTrue();
            }

            assertThat(connection.unwrap(BaseConnection.class).getTransactionState())
                    .isEqualTo(TransactionState.IDLE);
            assertThat(connection.getAutoCommit()).isEqualTo(autoCommit);
            assertThat(connection.getNetworkTimeout()).isEqualTo(60_000);
            assertThat(query(connection, "SELECT count(*) FROM pg_prepared_statements WHERE statement LIKE '%pg_%'"))
                    .isEqualTo("0");
        }
    }

    @Test
    void keepsWhatHikarisInitSqlSetWithAutoCommitOff() throws SQLException {
        try (HikariDataSource pool = new HikariDataSource()) {
            pool.setJdbcUrl(database.url());
            pool.setUsername(database.user());
            pool.setPassword(database.password());
            pool.setMaximumPoolSize(1);
            pool.setAutoCommit(false);
            pool.setConnectionInitSql("SET search_path = tenant");
            probe.tag(pool.getJdbcUrl(), pool.getDataSourceProperties()).forEach(pool::addDataSourceProperty);

            try (Connection connection = pool.getConnection()) {
                assertThat(probe.census(connection).replicas().value()).isEqualTo(1);
            }

            try (Connection connection = pool.getConnection()) {
                assertThat(query(connection, "SHOW search_path")).isEqualTo("tenant");
            }
        }
    }

    @Test
    void givesUpOnAServerThatDoesNotAnswer() throws SQLException {
        admin("ALTER ROLE app_role SUPERUSER");
        try (Connection probing = database.connect();
                Connection blocking = database.connect();
                Statement statement = blocking.createStatement()) {
            blocking.setAutoCommit(false);
            // Locks the view in this database until the transaction ends.
            statement.execute("ALTER VIEW pg_stat_activity RENAME TO blocked");

            assertThatThrownBy(() -> probe.census(probing))
                    .isInstanceOf(SQLException.class)
                    .hasRootCauseInstanceOf(SocketTimeoutException.class);
        }
    }

    @ParameterizedTest
    @CsvSource({"H2, 2", "PostgreSQL, 8"})
    void sendsNothingToADatabaseThatItDoesNotKnow(String product, int version) throws SQLException {
        DatabaseMetaData metaData = mock(DatabaseMetaData.class);
        when(metaData.getDatabaseProductName()).thenReturn(product);
        when(metaData.getDatabaseMajorVersion()).thenReturn(version);
        Connection connection = mock(Connection.class);
        when(connection.getMetaData()).thenReturn(metaData);
        String why = "there is no probe for " + product + " " + version;

        assertThat(probe.server(connection)).isEqualTo(Server.unknown(why));
        assertThat(probe.census(connection)).isEqualTo(Census.unknown(why));

        verify(connection, times(2)).getMetaData();
        verifyNoMoreInteractions(connection);
    }
}
