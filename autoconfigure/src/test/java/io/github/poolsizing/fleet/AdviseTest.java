package io.github.poolsizing.fleet;

import static io.github.poolsizing.fleet.Fleet.eventually;
import static io.github.poolsizing.fleet.Fleet.input;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.poolsizing.fixture.App;
import io.github.poolsizing.fixture.Crowd;
import io.github.poolsizing.fixture.Database;
import io.github.poolsizing.fixture.Postgres;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.Lifecycle;

/** In advise mode the application does not notice that the starter borrows from its pool. */
class AdviseTest {

    private static final String ADVISE = "poolsizing.mode=advise";
    private static final String HIKARI = "spring.datasource.hikari.";
    private static final String SQL = "select pg_sleep(0.01)";

    private final Database database = Postgres.shared().newDatabase();

    @AfterEach
    void dropDatabase() {
        database.close();
    }

    @Test
    void aCensusThatHangsTimesNoCallerOut() throws SQLException {
        Connection blocker = blockTheCensus();
        try (blocker;
                App app =
                        App.start(database, ADVISE, HIKARI + "maximum-pool-size=1", HIKARI + "connection-timeout=250");
                Crowd caller = Crowd.of(1, () -> app.execute(SQL))) {
            assertThat(caller.awaitDone(80).failures()).isEmpty();
            assertThat(app.report().inputs().get("serverLimit").source()).contains("no connection to spare");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void oneCallerKeepsOneConnection(int minimumIdle) throws SQLException {
        Connection blocker = blockTheCensus();
        try (blocker;
                App app = App.start(database, ADVISE, HIKARI + "minimum-idle=" + minimumIdle)) {
            // HikariCP's housekeeper runs once soon after the start, and would add an idle connection beside a busy
            // one.
            Lifecycle tuning = app.context().getBean("poolSizingLifecycle", Lifecycle.class);
            tuning.stop(); // a census may take the connection of an application that is quiet
            app.execute("select 1");
            eventually().pollDelay(Duration.ofSeconds(1)).until(() -> database.connections() == 1 + 1);

            Crowd caller = Crowd.of(1, 80, () -> app.execute(SQL));
            tuning.start();
            assertThat(caller.finish().failures()).isEmpty();
            assertThat(database.connections()).as("with the blocker").isEqualTo(1 + 1);
        }
    }

    @Test
    void aPoolWithOneConnectionIsReadOnceTheApplicationIsQuiet() throws SQLException {
        try (App app = App.start(database, ADVISE, HIKARI + "minimum-idle=0").warm()) {
            assertThat(input(app, "serverLimit")).isEqualTo(100);
            assertThat(database.connections()).isEqualTo(1);
        }
    }

    @Test
    void aPoolThatIsBusyFromTheStartIsStillRead() {
        try (Fleet fleet = new Fleet(database.properties(), ADVISE, HIKARI + "maximum-pool-size=3")) {
            App app = fleet.arrive(SQL);

            eventually().until(() -> input(app, "observedReplicas") != null);
            assertThat(database.connections()).isEqualTo(3);
            assertThat(fleet.failures()).isEmpty();
        }
    }

    /** Until the connection is closed. */
    private Connection blockTheCensus() throws SQLException {
        database.admin("ALTER ROLE " + database.user() + " SUPERUSER");
        Connection blocker = database.connect();
        blocker.setAutoCommit(false);
        try (Statement statement = blocker.createStatement()) {
            statement.execute("ALTER VIEW pg_stat_activity RENAME TO blocked");
        }
        return blocker;
    }
}
