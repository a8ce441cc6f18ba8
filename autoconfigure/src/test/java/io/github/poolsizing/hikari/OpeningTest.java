package io.github.poolsizing.hikari;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.metrics.IMetricsTracker;
import io.github.poolsizing.fixture.Crowd;
import io.github.poolsizing.fixture.Database;
import io.github.poolsizing.fixture.Postgres;
import io.github.poolsizing.gate.GateLimits;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** While callers queue, HikariCP's pause between two logins is cut short by an interrupt. */
class OpeningTest {

    private static final int SIZE = 12;

    @Test
    void theInterruptReachesNoLoginAndOpensNoSurplus() throws SQLException {
        List<Boolean> interruptedAtLogin = new CopyOnWriteArrayList<>();
        try (Database database = Postgres.shared().newDatabase();
                HikariDataSource source = new HikariDataSource()) {
            source.setJdbcUrl(database.url());
            source.setUsername(database.user());
            source.setPassword(database.password());
            source.setMetricsTrackerFactory((name, statistics) -> new IMetricsTracker() {
                @Override
                public void recordConnectionCreatedMillis(long millis) {
                    interruptedAtLogin.add(Thread.currentThread().isInterrupted());
                }
            });
            GatedPool pool = new GatedPool(source);
            pool.resize(1, 1, GateLimits.fixed(SIZE, SIZE, 1));
            pool.dataSource().getConnection().close();

            try (Crowd holders = Crowd.holding(2 * SIZE, pool.dataSource())) {
                await().until(() -> pool.gate().active() == SIZE);

                assertThat(database.connections()).isEqualTo(SIZE);
                assertThat(interruptedAtLogin).hasSizeBetween(SIZE - 1, SIZE).containsOnly(false);
                assertThat(holders.failures()).isEmpty();
            }
        }
    }
}
