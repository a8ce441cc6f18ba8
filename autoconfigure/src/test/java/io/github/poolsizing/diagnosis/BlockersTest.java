package io.github.poolsizing.diagnosis;

import static io.github.poolsizing.diagnosis.Rig.CORES;
import static io.github.poolsizing.diagnosis.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import io.github.poolsizing.actuate.IncidentReport;
import io.github.poolsizing.database.Blocker;
import io.github.poolsizing.database.Probe;
import io.github.poolsizing.diagnosis.Rig.Mode;
import io.github.poolsizing.diagnosis.Verdict.Code;
import io.github.poolsizing.fixture.App;
import io.github.poolsizing.fixture.Crowd;
import io.github.poolsizing.fixture.LimitedServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;

/** Who blocks, as an ordinary account sees it. The queries to paste are run too. */
class BlockersTest {

    private static final String PASTE = "run as an administrator: ";

    @Test
    @Execution(CONCURRENT)
    void aLockedTableIsTracedPastAWaitingMigrationAndToldAfterwards() throws Exception {
        try (Rig rig = new Rig()) {
            rig.withTables().start(Mode.ADVISE.size(6), CORES + 2);
            Connection report = rig.otherClient();
            report.setClientInfo("ApplicationName", "nightly <report> 100%s");
            report.setAutoCommit(false);
            String pid = first(report, "select pg_backend_pid(), 'secret' from branches");
            Connection migration = rig.otherClient();
            Crowd.of(1, 1, () -> migration.createStatement().execute("alter table branches add note text"));
            Connection watcher = rig.otherClient();
            eventually()
                    .until(() -> column(watcher, Blocker.queryFor(rig.database.url()))
                            .contains(pid));
            rig.load(12, () -> rig.shop.query("select pg_sleep(0.01) from branches"));

            String blocker = "The blocker was session " + pid
                    + " (\"nightly <report> 100%s\"), not one of this service's, idle in a transaction that was ";
            assertThat(rig.awaitVerdict(Code.LOCK_CONTENTION, blocker).toString())
                    .doesNotContain(PASTE, "secret");
            rig.awaitVerdict(Code.LOCK_CONTENTION, "showed 100%");
            rig.examinations(4);
            report.rollback();

            eventually().until(() -> rig.verdict().code() != Code.LOCK_CONTENTION);
            IncidentReport incident = rig.app.report().incidents().get(0);
            assertThat(incident.verdicts())
                    .singleElement()
                    .satisfies(verdict -> assertThat(verdict.message())
                            .contains("The server showed 100% of this pool's busy connections waiting", blocker)
                            .doesNotContainPattern("\\b(is|are|shows|now)\\b"));
        }
    }

    @Test
    @Execution(CONCURRENT)
    void anotherRolesSessionIsNamedWithoutItsAgeAndAnotherReplicaAsOurs() throws Exception {
        try (LimitedServer server = LimitedServer.start("postgresql", 20)) {
            server.addAccount("reports");
            Probe probe = new Probe("orders");
            try (Connection stranger = DriverManager.getConnection(server.url(), "reports", server.password())) {
                Blocker blocker = blockerWhileHeldBy(stranger, probe, server);
                assertThat(blocker.owner()).isEqualTo(Blocker.Owner.OTHER);
                assertThat(blocker.transactionSeconds()).isEmpty();
            }
            try (Connection replica = tagged(new Probe("orders"), server)) {
                Blocker blocker = blockerWhileHeldBy(replica, probe, server);
                assertThat(blocker.owner()).isEqualTo(Blocker.Owner.THIS_SERVICE);
                assertThat(blocker.transactionSeconds()).isPresent();
            }
        }
    }

    @Test
    @Execution(CONCURRENT)
    void mariaDbGivesAQueryToPasteOrWithTheProcessPrivilegeTheSession() throws Exception {
        try (LimitedServer server = LimitedServer.start("mariadb", 100)) {
            server.admin("create table app.branches (id int primary key, balance int)");
            server.admin("insert into app.branches values (1, 0)");
            server.addAccount("reports");
            server.admin("grant process on *.* to reports");
            try (Rig rig = new Rig();
                    Connection locker = DriverManager.getConnection(server.url(), "reports", server.password())) {
                rig.start(App.builder().properties(server.properties()), Mode.ADVISE.size(10), CORES + 2);
                locker.setAutoCommit(false);
                locker.createStatement().execute(Rig.UPDATE);
                String id = first(locker, "select connection_id()");
                rig.load(3, () -> rig.shop.query(Rig.UPDATE));

                Verdict verdict = rig.awaitVerdict(Code.LOCK_CONTENTION, PASTE);
                assertThat(verdict.message()).doesNotContain("blocker");
                assertThat(column(locker, verdict.action().split(PASTE, 2)[1])).contains(id);

                server.admin("grant process on *.* to app");
                try (Connection own = server.connect()) {
                    Probe probe = new Probe("orders");
                    probe.census(own);
                    eventually()
                            .untilAsserted(() -> assertThat(
                                            probe.activity(own).get().blocker().inWords())
                                    .matches(" The blocker was session " + id
                                            + " \\(\"reports@\\S+\"\\), of another"
                                            + " account, idle in a transaction that was \\d{1,2}.0 s old."));
                }
            }
        }
    }

    @Test
    @Execution(CONCURRENT)
    void aMariaDbAccountMayHaveAnAtSignInItsName() throws Exception {
        try (LimitedServer server = LimitedServer.start("mariadb", 20)) {
            server.admin("create table app.branches (id int primary key, balance int)");
            server.admin("insert into app.branches values (1, 0)");
            server.admin("create user 'app@eu'");
            server.admin("grant all on *.* to 'app@eu'");
            try (Connection locker = server.connect();
                    Connection waiter = DriverManager.getConnection(server.url(), "app@eu", "");
                    Connection own = DriverManager.getConnection(server.url(), "app@eu", "")) {
                Probe probe = new Probe("orders");
                probe.census(own);
                locker.setAutoCommit(false);
                locker.createStatement().execute(Rig.UPDATE);
                long id = Long.parseLong(first(locker, "select connection_id()"));
                Crowd waiting = Crowd.of(1, 1, () -> waiter.createStatement().execute(Rig.UPDATE));

                Blocker blocker = eventually()
                        .pollInterval(Duration.ofMillis(200)) // InnoDB's tables are renewed only after a pause
                        .until(() -> probe.activity(own).get().blocker(), each -> each != null && each.session() > 0);

                assertThat(blocker.session()).isEqualTo(id);
                locker.rollback();
                waiting.finish();
            }
        }
    }

    @Test
    void aClientsNameIsCutAndStaysOnOneLine() {
        Blocker blocker = new Blocker(
                7, "a\nb\u202e" + "c".repeat(1000), Blocker.Owner.OTHER, Blocker.HIDDEN.transactionSeconds(), false);

        assertThat(blocker.application()).startsWith("a?b?c").hasSize(63);
    }

    private static Blocker blockerWhileHeldBy(Connection holder, Probe probe, LimitedServer server) throws Exception {
        holder.setAutoCommit(false);
        long pid = Long.parseLong(first(holder, "select pg_backend_pid(), pg_advisory_xact_lock(1)"));
        try (Connection own = tagged(probe, server);
                Connection waiter = tagged(probe, server)) {
            probe.census(own);
            Crowd waiting = Crowd.of(1, 1, () -> first(waiter, "select pg_advisory_xact_lock(1)"));
            try {
                return eventually()
                        .until(
                                () -> probe.activity(own).get().blocker(),
                                each -> each != null && each.session() == pid);
            } finally {
                holder.rollback();
                waiting.finish();
            }
        }
    }

    private static Connection tagged(Probe probe, LimitedServer server) throws SQLException {
        Properties properties = new Properties();
        properties.putAll(probe.tag(server.url(), properties));
        properties.setProperty("user", server.user());
        properties.setProperty("password", server.password());
        return DriverManager.getConnection(server.url(), properties);
    }

    private static String first(Connection connection, String sql) throws SQLException {
        return column(connection, sql).get(0);
    }

    private static List<String> column(Connection connection, String sql) throws SQLException {
        List<String> values = new ArrayList<>();
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(sql)) {
            while (rows.next()) {
                values.add(rows.getString(1));
            }
        }
        return values;
    }
}
