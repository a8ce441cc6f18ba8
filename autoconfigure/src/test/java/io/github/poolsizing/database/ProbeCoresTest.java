package io.github.poolsizing.database;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.poolsizing.fixture.Database;
import io.github.poolsizing.fixture.Postgres;
import io.github.poolsizing.sizing.Input;
import io.github.poolsizing.sizing.Server;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProbeCoresTest extends ProbedDatabase {

    private static final String EXECUTE =
            "GRANT EXECUTE ON FUNCTION pg_read_file(text, bigint, bigint, boolean) TO app_role";
    private static final String MEMBER = "GRANT pg_read_server_files TO app_role";

    @ParameterizedTest
    @ValueSource(strings = {"SELECT 'no grant'", EXECUTE, MEMBER, EXECUTE + ";" + MEMBER + " WITH INHERIT FALSE"})
    void withoutBothGrantsTheCoresAreUnknown(String grant) throws SQLException {
        admin(grant);

        assertUnknown("may neither read");
    }

    @ParameterizedTest
    @EnabledOnOs(OS.LINUX)
    @ValueSource(strings = {EXECUTE + ";" + MEMBER, "ALTER ROLE app_role SUPERUSER"})
    void aPrivilegedRoleReadsTheFiles(String grant) throws SQLException {
        admin(grant);

        assertThat(server().cores().value()).isPositive();
        assertThat(server().cores().source()).endsWith("read by pg_read_file");
    }

    @Test
    void theManualAndTheSampleOfferTheQueryThatTheStarterRuns() throws IOException {
        for (String file : List.of("../docs/databases.md", "../sample-app/src/main/resources/db/cores.sql")) {
            assertThat(Files.readString(Path.of(file))).containsIgnoringWhitespaces(PostgresCores.FILES);
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void theDocumentedFunctionGivesAnOrdinaryRoleTheSameAnswer() throws Exception {
        assertThat(documentedFunction()).containsIgnoringWhitespaces(PostgresCores.FILES);
        admin(documentedFunction());
        Input<BigDecimal> byFunction = server().cores();
        admin("ALTER ROLE app_role SUPERUSER");

        assertThat(byFunction.source()).endsWith("read by poolsizing.cpu_limits()");
        assertThat(byFunction.value()).isPositive().isEqualTo(server().cores().value());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "REVOKE USAGE ON SCHEMA poolsizing FROM app_role",
                "REVOKE EXECUTE ON FUNCTION poolsizing.cpu_limits() FROM app_role",
                "ALTER FUNCTION poolsizing.cpu_limits() SECURITY INVOKER",
                "ALTER FUNCTION poolsizing.cpu_limits() OWNER TO app_role"
            })
    void aFunctionThatWouldFailIsNotCalled(String change) throws Exception {
        admin(documentedFunction());
        admin(change);

        assertUnknown("may neither read");
    }

    @Test
    void missingFilesAreNoError() throws Exception {
        admin(documentedFunctionUnder("/no-such-directory"));

        assertUnknown("found none");
    }

    @Test
    @EnabledOnOs({OS.LINUX, OS.MAC})
    @DisabledIfSystemProperty(named = "poolsizing.test.server", matches = "testcontainers")
    void theLowestOfQuotaAffinityAndOnlineCpusCounts(@TempDir Path root) throws Exception {
        admin(documentedFunctionUnder(root.toString()));

        write(root, "sys/devices/system/cpu/online", "0-63\n");
        assertCores("64", "online CPUs");

        write(root, "proc/self/status", "Cpus_allowed:\tf0f1\nCpus_allowed_list:\t0,4-7,12-15\nMems_allowed:\t1\n");
        assertCores("9", "affinity");

        write(root, "proc/self/cgroup", "0::/db.slice/postgres.service\n");
        write(root, "sys/fs/cgroup/db.slice/postgres.service/cpu.max", "max 100000\n");
        assertCores("9", "affinity");
        write(root, "sys/fs/cgroup/db.slice/cpu.max", "350000 100000\n");
        assertCores("3.5", "cgroup v2");

        // A container on cgroup v1 is told its path on the host, but has its own group mounted as the root.
        write(root, "proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n");
        write(root, "sys/fs/cgroup/cpu/other/cpu.cfs_quota_us", "10000\n");
        write(root, "sys/fs/cgroup/cpu/other/cpu.cfs_period_us", "100000\n");
        write(root, "sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
        write(root, "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
        assertCores("9", "affinity");
        write(root, "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
        assertCores("0.5", "cgroup v1");

        write(root, "sys/devices/system/cpu/online", "nonsense");
        assertCores("0.5", "cgroup v1");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFileThatCannotBeReadCostsOneErrorAndNotTheLimits(boolean autoCommit) throws Exception {
        // A directory exists, so it is not skipped as missing, but reading it fails.
        admin(documentedFunction().replace("'/proc/self/status'", "'base'"));

        try (Connection connection = database.connect()) {
            connection.setAutoCommit(autoCommit);
            for (int i = 0; i < 3; i++) {
                Server server = probe.server(connection);
                assertThat(server.cores().source()).startsWith("the server refused");
                assertThat(server.limit().value()).isEqualTo(100);
            }
        }
        assertThat(takeLog()).containsOnlyOnce("ERROR:");
    }

    @Test
    void aurorasWorkersAreAHintOnlyThereAndOnlyAboveEight() throws SQLException {
        String aurora = "CREATE FUNCTION aurora_version() RETURNS text LANGUAGE sql AS 'SELECT 17::text'";
        admin(aurora);
        assertUnknown("may neither read");

        try (Postgres large = Postgres.start(Map.of("max_worker_processes", "32"));
                Database managed = large.newDatabase();
                Connection connection = managed.connect()) {
            assertThat(probe.server(connection).cores().known()).isFalse();

            managed.admin(aurora);
            assertThat(probe.server(connection).cores().value()).isEqualByComparingTo("16");
            assertThat(probe.server(connection).cores().source()).startsWith("a hint");
        }
    }

    private void assertUnknown(String why) throws SQLException {
        Input<BigDecimal> cores = server().cores();
        assertThat(cores.known()).isFalse();
        assertThat(cores.source()).contains(why);
    }

    private void assertCores(String expected, String source) throws SQLException {
        Input<BigDecimal> cores = server().cores();
        assertThat(cores.value()).isEqualByComparingTo(expected);
        assertThat(cores.source()).contains(source);
    }

    private static String documentedFunction() throws IOException {
        String page = Files.readString(Path.of("../docs/databases.md"));
        int start = page.indexOf("```sql") + "```sql".length();
        return page.substring(start, page.indexOf("```", start));
    }

    private static String documentedFunctionUnder(String root) throws IOException {
        return documentedFunction().replace("pg_read_file('/", "pg_read_file('" + root + "/");
    }

    private static void write(Path root, String file, String content) throws IOException {
        Files.createDirectories(root.resolve(file).getParent());
        Files.writeString(root.resolve(file), content);
    }
}
