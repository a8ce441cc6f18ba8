package io.github.poolsizing.hikari;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.awaitility.Awaitility.await;
import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.ArgumentMatchers.anyInt;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.doReturn;
import static org.mockito.Mockito.mock;

import com.zaxxer.hikari.HikariDataSource;
import io.github.poolsizing.fixture.Crowd;
import io.github.poolsizing.fixture.Database;
import io.github.poolsizing.fixture.Postgres;
import io.github.poolsizing.gate.GateLimits;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;

/** The starter's own queries on a pool of one. */
class OwnConnectionsTest {

    private final Database database = Postgres.shared().newDatabase();
    private final HikariDataSource source = new HikariDataSource();
    private GatedPool pool;

    @BeforeEach
    void gateThePool() throws SQLException {
        source.setJdbcUrl(database.url());
        source.setUsername(database.user());
        source.setPassword(database.password());
        source.setMaximumPoolSize(1);
        pool = new GatedPool(source);
        pool.dataSource().getConnection().close();
    }

    @AfterEach
    void close() {
        source.close();
        database.close();
    }

    @ParameterizedTest(name = "limiting: {0}")
    @ValueSource(booleans = {true, false})
    void aSessionThatEndsJustAfterOneIsNotLentToTheApplication(boolean limiting) throws Exception {
        pool.resize(Capacity.Sizes.of(1, 1), limiting ? GateLimits.fixed(1, 1, 1) : GateLimits.NONE);
        int ended;
        try (Connection own = pool.ownConnections().borrow(Duration.ofSeconds(5))) {
            ended = pid(own);
            // Before the return, so that the borrow below falls into HikariCP's window on the slowest machine.
            database.admin("select pg_terminate_backend(" + ended + ")");
            await().until(() -> database.connections() == 0);
        }

        try (Connection connection = pool.dataSource().getConnection()) {
            assertThat(connection.createStatement().execute("select 1")).isTrue();
            assertThat(pid(connection)).isNotEqualTo(ended);
        }
    }

    @Test
    void aSessionThatLivesIsKept() throws Exception {
        int used;
        try (Connection own = pool.ownConnections().borrow(Duration.ofSeconds(5))) {
            used = pid(own);
        }

        try (Connection connection = pool.dataSource().getConnection()) {
            assertThat(connection.getNetworkTimeout()).isZero();
            assertThat(pid(connection)).isEqualTo(used);
        }
    }

    @Test
    void aTestEndsThoughTheDriverIgnoresItsTimeout() throws Exception {
        source.setValidationTimeout(250);
        try (Connection real = database.connect()) {
            Connection driver = mock(Connection.class, delegatesTo(real));
            doReturn(driver).when(driver).unwrap(Connection.class);
            doAnswer(call -> real.createStatement().execute("select pg_sleep(10)"))
                    .when(driver)
                    .isValid(anyInt());

            assertThat(pool.ownConnections().isValid(driver)).isFalse();
        }
    }

    @Test
    void theTestOfADeadSessionCountsAgainstTheTimeout() throws Exception {
        Connection driver = mock(Connection.class);
        doReturn(true).when(driver).isValid(anyInt());
        Connection next = mock(Connection.class);
        DataSource server = mock(DataSource.class);
        doReturn(driver).doAnswer(login -> after(1400, next)).when(server).getConnection();
        try (HikariDataSource slow = new HikariDataSource()) {
            slow.setDataSource(server);
            slow.setMaximumPoolSize(1);
            slow.setConnectionTimeout(2000);
            GatedPool gated = new GatedPool(slow);
            gated.dataSource().getConnection().close();
            gated.ownConnections().borrow(Duration.ofSeconds(5)).close();
            // The test takes the whole timeout, so the next login is in time only for a caller who starts anew.
            doAnswer(call -> after(2000, false)).when(driver).isValid(anyInt());

            assertThatExceptionOfType(SQLTransientConnectionException.class)
                    .isThrownBy(() -> gated.dataSource().getConnection());
        }
    }

    @Test
    void anInterruptedThreadWaitsForTheConnectionThatAPlainPoolWouldHaveHadIdle() throws Exception {
        pool.resize(Capacity.Sizes.of(1, 1), GateLimits.fixed(1, 1, 1));
        FutureTask<Boolean> borrower = new FutureTask<>(() -> {
            Thread.currentThread().interrupt();
            try (Connection connection = pool.dataSource().getConnection()) {
                return Thread.interrupted();
            }
        });
        try (Connection own = pool.ownConnections().borrow(Duration.ofSeconds(5))) {
            new Thread(borrower).start();
            await().until(() -> pool.waiting() == 1 || borrower.isDone());
        }

        assertThat(borrower.get(20, TimeUnit.SECONDS)).isTrue();
    }

    @Test
    void thoseThatWaitInsideHikariAreNoCallers() throws Exception {
        try (Crowd holder = Crowd.holding(1, pool.dataSource()).awaitDone(1)) {
            Crowd own = Crowd.of(
                    2,
                    1,
                    () -> pool.ownConnections().borrow(Duration.ofSeconds(30)).close());
            await().until(() -> pool.capacity().waiting() == 2);
            assertThat(pool.waiting()).isZero();

            holder.close();

            assertThat(own.finish().failures()).isEmpty();
        }
    }

    private static <T> T after(long millis, T answer) throws InterruptedException {
        Thread.sleep(millis);
        return answer;
    }

    private static int pid(Connection connection) throws SQLException {
        return connection.unwrap(PGConnection.class).getBackendPID();
    }
}
