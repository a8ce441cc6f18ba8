package io.github.poolsizing.dropin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.github.poolsizing.actuate.PoolReport;
import io.github.poolsizing.actuate.PoolSizingEndpoint;
import io.github.poolsizing.fixture.App;
import io.github.poolsizing.fixture.Crowd;
import io.github.poolsizing.fixture.Database;
import io.github.poolsizing.fixture.Postgres;
import java.sql.Connection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;

/** A database for each test, and ways to put pools on it. */
abstract class DropInFixture {

    /** One core and two spindles make 4, which is neither the floor nor HikariCP's default. */
    static final int SIZE = 4;

    final Database database = Postgres.shared().newDatabase();

    @AfterEach
    void dropDatabase() {
        database.close();
    }

    App start(Consumer<GenericApplicationContext> beans, String... properties) {
        ApplicationContextInitializer<GenericApplicationContext> initializer = beans::accept;
        return App.start(App.builder()
                .initializers(initializer)
                .properties(database.properties())
                .properties("poolsizing.database.cores=1", "poolsizing.database.spindles=2", "poolsizing.mode=static")
                .properties(properties));
    }

    App start(String... properties) {
        return start(beans -> {}, properties);
    }

    App startWith(DataSource source, String... properties) {
        return start(beans -> beans.registerBean("dataSource", DataSource.class, () -> source), properties);
    }

    HikariDataSource newPool() {
        return connecting(new HikariDataSource());
    }

    <T extends HikariConfig> T connecting(T config) {
        config.setJdbcUrl(database.url());
        config.setUsername(database.user());
        config.setPassword(database.password());
        return config;
    }

    static Set<String> names(App app) {
        return app.context().getBean(PoolSizingEndpoint.class).pools().pools().keySet();
    }

    static void query(DataSource source) {
        assertThat(new JdbcTemplate(source).queryForObject("select 1", Integer.class))
                .isOne();
    }

    /** Two callers more than the size: the gate lends the size and queues the two. */
    static void assertGated(App app, String name, DataSource source, int size) {
        query(source);
        await().until(() -> app.report(name).size().current() == size);
        CountDownLatch release = new CountDownLatch(1);
        try (Crowd callers = Crowd.of(size + 2, 1, () -> {
            try (Connection connection = source.getConnection()) {
                connection.createStatement().close(); // a lazy wrapper borrows only now
                release.await();
            }
        })) {
            try {
                await().untilAsserted(() -> assertThat(app.report(name).usage())
                        .extracting(PoolReport.Usage::active, PoolReport.Usage::waiting)
                        .containsExactly(size, 2));
            } finally {
                release.countDown();
            }
            assertThat(callers.finish().failures()).isEmpty();
        }
    }

    static List<Thread> ownThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("poolsizing-"))
                .toList();
    }
}
