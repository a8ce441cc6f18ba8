package io.github.poolsizing.sample.benchmark;

import com.zaxxer.hikari.HikariDataSource;
import io.github.poolsizing.sample.Workload;
import java.sql.SQLException;
import java.time.Duration;
import org.awaitility.Awaitility;
import org.springframework.jdbc.core.JdbcTemplate;

/** Plain HikariCP, full before it is measured. */
final class FixedPool implements Pool {

    /** Tells these connections from a contender's at the server. */
    static final String APPLICATION_NAME = "fixed";

    private final HikariDataSource hikari;

    FixedPool(Testbed testbed, int size) {
        hikari = testbed.hikari(size, size);
        hikari.addDataSourceProperty("ApplicationName", APPLICATION_NAME);
        new JdbcTemplate(hikari).execute("select 1");
        Awaitility.await()
                .pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofMinutes(1))
                .until(() -> hikari.getHikariPoolMXBean().getTotalConnections() == size);
    }

    @Override
    public void serve(Workload workload) throws SQLException, InterruptedException {
        workload.run(hikari);
    }

    @Override
    public int size() {
        return hikari.getMaximumPoolSize();
    }

    @Override
    public void close() {
        hikari.close();
    }
}
