package io.github.poolsizing.dropin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import io.github.poolsizing.fixture.App;
import io.github.poolsizing.fixture.Crowd;
import io.github.poolsizing.fixture.Library;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.Test;
import org.postgresql.PGConnection;
import org.quartz.Job;
import org.quartz.JobBuilder;
import org.quartz.JobExecutionContext;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.TriggerBuilder;
import org.springframework.boot.autoconfigure.AutoConfigurationPackage;
import org.springframework.context.annotation.Configuration;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.config.EnableJpaRepositories;
import org.springframework.jdbc.core.JdbcTemplate;

class LibrariesTest extends DropInFixture {

    /** The smallest size that the formula gives, where a library that holds several connections is most at risk. */
    private static final String[] SMALL = {"poolsizing.database.spindles=0", "poolsizing.mode=adaptive"};

    @Entity(name = "Note")
    static class Note {
        @Id
        @GeneratedValue
        Long id;
    }

    interface Notes extends JpaRepository<Note, Long> {}

    @Configuration(proxyBeanMethods = false)
    @AutoConfigurationPackage
    @EnableJpaRepositories(considerNestedRepositories = true)
    static class Jpa {}

    public static class Tick implements Job {
        @Override
        public void execute(JobExecutionContext context) {
            try {
                ((AtomicInteger) context.getScheduler().getContext().get("ticks")).incrementAndGet();
            } catch (SchedulerException e) {
                throw new IllegalStateException(e);
            }
        }
    }

    @Test
    void springDataJpa() {
        try (App app = start(
                beans -> beans.registerBean(Jpa.class), small(Library.JPA, "spring.jpa.hibernate.ddl-auto=create"))) {
            Notes notes = app.context().getBean(Notes.class);
            try (Crowd writers = Crowd.of(10, 20, () -> notes.save(new Note())).finish()) {
                assertThat(writers.failures()).isEmpty();
            }
            assertThat(notes.count()).isEqualTo(200);
            assertAllReturned(app);
        }
    }

    @Test
    void flyway() {
        try (App app = start(small(Library.FLYWAY, "spring.flyway.locations=classpath:dropin/flyway"))) {
            app.context().getBean(Flyway.class).validate();
            assertMigrated(app);
        }
    }

    @Test
    void liquibase() {
        try (App app = start(small(
                Library.LIQUIBASE,
                "spring.liquibase.change-log=classpath:dropin/changelog.sql",
                "spring.liquibase.analytics-enabled=false"))) {
            assertMigrated(app);
        }
    }

    @Test
    void quartzWithItsJobsInTheDatabase() throws Exception {
        try (App app = start(small(
                Library.QUARTZ,
                "spring.quartz.job-store-type=jdbc",
                "spring.quartz.jdbc.initialize-schema=always",
                "spring.quartz.wait-for-jobs-to-complete-on-shutdown=true",
                "spring.quartz.properties.org.quartz.jobStore.driverDelegateClass="
                        + "org.quartz.impl.jdbcjobstore.PostgreSQLDelegate"))) {
            Scheduler scheduler = app.context().getBean(Scheduler.class);
            AtomicInteger ticks = new AtomicInteger();
            scheduler.getContext().put("ticks", ticks);
            for (int i = 0; i < 20; i++) {
                scheduler.scheduleJob(
                        JobBuilder.newJob(Tick.class).build(),
                        TriggerBuilder.newTrigger().build());
            }
            await().until(() -> ticks.get() == 20);
            assertThat(scheduler.getMetaData().isJobStoreSupportsPersistence()).isTrue();
            assertAllReturned(app);
        }
    }

    @Test
    void unwrapReachesTheDriversConnectionButNotAroundTheGate() throws SQLException {
        try (App app = start();
                Connection connection = app.pool().getConnection()) {
            assertThat(connection.isWrapperFor(PGConnection.class)).isTrue();
            assertThat(database.pids())
                    .contains(connection.unwrap(PGConnection.class).getBackendPID());
            assertThat(app.pool().unwrap(HikariDataSource.class)).isSameAs(app.pool());
        }
    }

    @Test
    void h2() {
        try (App app = start("spring.datasource.url=jdbc:h2:mem:dropin")) {
            assertGated(app, "dataSource", app.pool(), SIZE);
            assertThat(app.findings()).doesNotContain("PROBE_FAILED");
        }
    }

    private static String[] small(Library library, String... properties) {
        return Stream.of(SMALL, new String[] {library.on()}, properties)
                .flatMap(Stream::of)
                .toArray(String[]::new);
    }

    private static void assertMigrated(App app) {
        assertThat(new JdbcTemplate(app.pool()).queryForList("select id from note", Integer.class))
                .containsExactly(1);
        assertAllReturned(app);
    }

    private static void assertAllReturned(App app) {
        await().until(() -> app.usage().active() == 0);
        assertThat(app.usage().timeouts()).isZero();
    }
}
