package io.github.poolsizing.hikari;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import io.github.poolsizing.fixture.Crowd;
import io.github.poolsizing.fixture.Database;
import io.github.poolsizing.fixture.Postgres;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The room that HikariCP is given for a borrower above the size. */
class CapacityTest {

    private final Database database = Postgres.shared().newDatabase();
    private final HikariDataSource pool = new HikariDataSource();
    private final Capacity capacity = new Capacity(pool);

    @BeforeEach
    void sizeToOne() {
        pool.setJdbcUrl(database.url());
        pool.setUsername(database.user());
        pool.setPassword(database.password());
        capacity.set(1, 1);
    }

    @AfterEach
    void stop() {
        pool.close();
        database.close();
    }

    @Test
    void itDoesNotOutstayACeilingThatFell() {
        capacity.makeRoom(5);
        assertThat(maximumAfterATick()).isEqualTo(5);

        capacity.keepWithin(3);
        assertThat(maximumAfterATick()).isEqualTo(3);
    }

    @Test
    void itStaysUntilItsBorrowerHasAConnection() throws SQLException {
        Connection first = pool.getConnection();
        try (first) {
            database.admin("alter role " + database.user() + " nologin");
            capacity.makeRoom(2);
            Crowd borrower = Crowd.of(1, 1, () -> pool.getConnection().close());
            await().during(Duration.ofMillis(3500)).until(() -> maximumAfterATick() == 2);

            database.admin("alter role " + database.user() + " login");

            assertThat(borrower.finish().failures()).isEmpty();
            assertThat(maximumAfterATick()).isEqualTo(1);
        }
    }

    private int maximumAfterATick() {
        capacity.set(1, 1);
        return capacity.maximum();
    }
}
