package io.github.poolsizing.hikari;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import io.github.poolsizing.fixture.Crowd;
import io.github.poolsizing.fixture.Database;
import io.github.poolsizing.fixture.Postgres;
import io.github.poolsizing.gate.GateLimits;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import net.ttddyy.dsproxy.support.ProxyDataSourceBuilder;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** The room that HikariCP is given for a borrower above the size. */
class CapacityTest {

    private static final int CEILING = 5;

    private final Database database = Postgres.shared().newDatabase();
    private final HikariDataSource source = new HikariDataSource();
    private GatedPool pool;

    @BeforeEach
    void sizeToOne() {
        source.setJdbcUrl(database.url());
        source.setUsername(database.user());
        source.setPassword(database.password());
        source.setAllowPoolSuspension(true);
        pool = new GatedPool(source);
        tick(1);
    }

    @AfterEach
    void stop() {
        source.close();
        database.close();
    }

    @Test
    void itDoesNotOutstayACeilingThatFell() {
        pool.capacity().makeRoom(5);
        assertThat(tick(1)).isEqualTo(5);

        pool.capacity().keepWithin(3);
        assertThat(tick(1)).isEqualTo(3);
    }

    @Test
    void thereIsNoneAboveAMaximumFromOutside() {
        pool.capacity().capped(true);

        pool.capacity().makeRoom(5);

        assertThat(source.getMaximumPoolSize()).isEqualTo(1);
    }

    @Test
    void norAboveOneThatHasOnlyJustBeenNoticed() {
        source.setMaximumPoolSize(3);
        assertThat(pool.capacity().taken()).hasValue(3);

        pool.capacity().makeRoom(5);

        assertThat(source.getMaximumPoolSize()).isEqualTo(3);
    }

    @Test
    void norAboveThatOfAPoolWithoutLimits() {
        pool.resize(3, 1, GateLimits.NONE);

        pool.capacity().makeRoom(5);

        assertThat(source.getMaximumPoolSize()).isEqualTo(3);
    }

    @Test
    void callersWhoWaitForALoginKeepItWhenLimitsCome() throws SQLException {
        pool.resize(CEILING, 1, GateLimits.NONE);
        pool.dataSource().getConnection().close();
        database.admin("alter role " + database.user() + " nologin");
        try (Crowd callers = Crowd.holding(4, pool.dataSource())) {
            await().until(() -> callers.done() + pool.waitingInside() == 4);
            tick(1);

            database.admin("alter role " + database.user() + " login");

            await().until(() -> tick(1) > 0 && callers.done() == 4);
        }
    }

    @Test
    void butGetNoneAboveTheCeiling() {
        pool.resize(20, 1, GateLimits.NONE);
        Crowd holders = Crowd.holding(CEILING, pool.dataSource()).awaitDone(CEILING);
        database.admin("alter role " + database.user() + " nologin");
        try (Crowd callers = Crowd.holding(12, pool.dataSource())) {
            await().until(() -> callers.done() + pool.waitingInside() == 12);
            int lent = CEILING + (int) callers.done();
            tick(1);
            int maximum = tick(1);
            callers.stop();
            holders.close();

            assertThat(maximum).isLessThanOrEqualTo(lent);
        }
    }

    @Test
    void itOutlastsASuspension() throws SQLException {
        pool.dataSource().getConnection().close();
        Crowd borrower = nestAfter(source.getHikariPoolMXBean()::suspendPool, 1);
        await().until(() -> source.getMaximumPoolSize() == 2);
        await().during(Duration.ofMillis(3500)).until(() -> tick(1) == 2);

        source.getHikariPoolMXBean().resumePool();

        assertServed(borrower);
    }

    @Test
    void aCutLeavesItToABorrowerWhoHasPassedTheGate() throws SQLException {
        pool.dataSource().getConnection().close();
        database.admin("alter role " + database.user() + " nologin");
        Crowd borrower = nestAfter(() -> {}, 2);
        await().until(() -> pool.waitingInside() == 1);
        tick(1);

        database.admin("alter role " + database.user() + " login");

        assertServed(borrower);
    }

    @Test
    void aCutOfTheCeilingLeavesItToThatBorrowerToo() throws SQLException {
        pool.dataSource().getConnection().close();
        database.admin("alter role " + database.user() + " nologin");
        Crowd borrower = nestAfter(() -> {}, 2);
        await().until(() -> pool.waitingInside() == 1);

        pool.resize(1, 1, GateLimits.fixed(1, 1, 1));

        assertThat(source.getMaximumPoolSize()).isEqualTo(2);
        database.admin("alter role " + database.user() + " login");
        assertServed(borrower);
    }

    @Test
    void aConnectionThatWasOutBeforeTheGateTakesNobodysRoom() throws SQLException {
        Connection listener = source.getConnection();
        try (listener) {
            Crowd borrower = nestAfter(() -> {}, 2);

            await().until(() -> tick(2) > 0 && borrower.done() == 1);
            assertThat(database.connections()).isEqualTo(3);
        }
    }

    @Test
    void callersWhoWaitedInsideBeforeTheLimitGetNoneAboveTheCeiling() {
        try (Crowd callers = Crowd.of(40, () -> {
            try (Connection connection = pool.dataSource().getConnection()) {
                connection.createStatement().execute("select pg_sleep(0.002)");
            }
        })) {
            for (int switches = 0; switches < 10; switches++) {
                pool.resize(CEILING, 1, GateLimits.NONE);
                await().until(() -> pool.waitingInside() > 20);
                long drained = callers.done() + 100;
                await().pollInterval(Duration.ofMillis(1)).until(() -> {
                    assertThat(tick(CEILING)).isEqualTo(CEILING);
                    return callers.done() > drained;
                });
            }
            assertThat(database.connections()).isEqualTo(CEILING);
            assertThat(callers.failures()).isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource({"1, 0", "2, 1"})
    void aHolderFromBeforeTheLimitGetsWhatThePlainPoolHadRoomFor(int plainMaximum, int served) {
        source.setConnectionTimeout(served == 0 ? 500 : 30_000);
        pool.resize(plainMaximum, 1, GateLimits.NONE);
        Crowd borrower = Crowd.of(1, 1, () -> {
            Connection first = pool.dataSource().getConnection();
            try (first) {
                pool.resize(1, 1, GateLimits.fixed(1, 1, 1));
                pool.dataSource().getConnection().close();
            }
        });

        assertThat(borrower.finish().done()).isEqualTo(served);
        assertThat(database.connections()).isEqualTo(plainMaximum);
    }

    @Test
    void anInterruptedThreadIsLentAConnectionThatHasToBeOpened() throws SQLException {
        tick(2);
        pool.capacity().promise(CEILING);
        Connection first = pool.dataSource().getConnection();
        try (first) {
            Thread.currentThread().interrupt();
            try {
                pool.dataSource().getConnection().close();
            } finally {
                assertThat(Thread.interrupted()).isTrue();
            }
        }
    }

    @Test
    void closingAllDoesNotWaitForADriverThatHangs() throws Exception {
        CountDownLatch answered = new CountDownLatch(1);
        source.setDataSource(ProxyDataSourceBuilder.create(
                        new DriverManagerDataSource(database.url(), database.user(), database.password()))
                .beforeMethod(call -> {
                    if (call.getTarget() instanceof Connection
                            && call.getMethod().getName().equals("close")) {
                        await().forever().until(() -> answered.getCount() == 0);
                    }
                })
                .build());
        pool.dataSource().getConnection().close();
        tick(CEILING);
        Crowd.holding(CEILING, pool.dataSource()).awaitDone(CEILING).close();
        pool.resize(CEILING, 0, GateLimits.fixed(CEILING, CEILING, 1));

        try {
            CompletableFuture.runAsync(pool::closeAll).get(20, TimeUnit.SECONDS);
        } finally {
            answered.countDown();
        }

        await().until(() -> database.connections() == 0);
    }

    private Crowd nestAfter(Runnable obstacle, int size) {
        tick(size);
        return Crowd.of(1, 1, () -> {
            Connection first = pool.dataSource().getConnection();
            try (first) {
                obstacle.run();
                pool.dataSource().getConnection().close();
            }
        });
    }

    private void assertServed(Crowd borrower) {
        await().until(() -> tick(1) == 1 && borrower.done() == 1);
    }

    /** What the tuner does. Returns HikariCP's maximum. */
    private int tick(int size) {
        pool.resize(size, 1, GateLimits.fixed(size, CEILING, 1));
        pool.capacity().fill();
        return source.getMaximumPoolSize();
    }
}
