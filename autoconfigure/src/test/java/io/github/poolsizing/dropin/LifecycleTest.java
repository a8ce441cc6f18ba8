package io.github.poolsizing.dropin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.poolsizing.actuate.PoolSizingEndpoint;
import io.github.poolsizing.fixture.App;
import io.github.poolsizing.fixture.Crowd;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.SmartInitializingSingleton;

class LifecycleTest extends DropInFixture {

    @Test
    void noConnectionIsOpenedUntilTheApplicationAsks() {
        try (App app = start()) {
            await().during(Duration.ofMillis(500)).until(() -> database.connections() == 0);
            assertThat(app.report().state()).isEqualTo("not-started");
            assertThat(app.pool().getHikariPoolMXBean()).isNull();
        }
    }

    @Test
    void aPoolThatABeanStartsIsNeitherFilledNorAskedDuringTheRefresh() {
        try (App app = start(beans -> beans.registerBean(SmartInitializingSingleton.class, () -> () -> {
            query(beans.getBean(DataSource.class));
            PoolSizingEndpoint endpoint = beans.getBean(PoolSizingEndpoint.class);
            await().during(Duration.ofMillis(500))
                    .pollInSameThread()
                    .until(() -> database.connections() < SIZE
                            && endpoint.pool("dataSource")
                                            .inputs()
                                            .get("serverLimit")
                                            .value()
                                    == null);
        }))) {
            await().until(() -> database.connections() == SIZE);
            await().until(() -> app.report().inputs().get("serverLimit").value() != null);
        }
    }

    @Test
    void threadsStopAndRestartWithTheContextAndNoneIsLeft() throws SQLException {
        List<Thread> others = ownThreads();
        try (App app = start().warm()) {
            assertThat(ownThreads()).hasSizeGreaterThan(others.size());
            app.context().stop();
            await().until(() -> others.containsAll(ownThreads()));
            query(app.pool());

            app.context().start();
            app.pool().setMaximumPoolSize(6); // only a running tuner notices this
            assertGated(app, "dataSource", app.pool(), 6);
        }
        await().until(() -> others.containsAll(ownThreads()) && database.connections() == 0);
    }

    @Test
    void shutdownWakesTheWaiters() throws SQLException {
        try (App app =
                start("spring.datasource.hikari.connection-timeout=100000").warm()) {
            await().until(() -> app.size() == SIZE);
            try (Crowd holders = Crowd.holding(SIZE, app.pool()).awaitDone(SIZE);
                    Crowd waiters = Crowd.holding(3, app.pool())) {
                await().until(() -> app.usage().waiting() == 3);
                app.close();
                await().until(() -> waiters.failures().size() == 3);
                assertThat(waiters.failures()).allMatch(e -> e.getMessage().contains("has been closed"));
                assertThat(holders.done()).isEqualTo(SIZE);
            }
        }
    }

    @Test
    void aLazilyInitialisedApplicationIsSized() {
        try (App app = start("spring.main.lazy-initialization=true")) {
            assertGated(app, "dataSource", app.pool(), SIZE);
        }
    }
}
