package io.github.poolsizing.database;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.poolsizing.fixture.Database;
import io.github.poolsizing.fixture.Postgres;
import io.github.poolsizing.sizing.Input;
import io.github.poolsizing.sizing.Server;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ProbeLimitsTest extends ProbedDatabase {

    @Test
    void anOrdinaryRoleReadsTheServersLimit() throws SQLException {
        Server server = server();

        assertThat(server.limit()).isEqualTo(Input.of(100, "the server's max_connections"));
        assertThat(server.reserved().value()).isEqualTo(3);
        assertThat(server.roleLimit().known()).isFalse();
        assertThat(server.databaseLimit().known()).isFalse();
        assertThat(server.toString()).doesNotContain(database.password(), "jdbc:", "SELECT");
    }

    @Test
    void theLimitsOfTheLoginRoleApplyAfterSetRole() throws SQLException {
        admin("ALTER ROLE app_role CONNECTION LIMIT 20; ALTER DATABASE app_role CONNECTION LIMIT 30");
        admin("GRANT pg_read_all_data TO app_role; ALTER ROLE app_role SET role = pg_read_all_data");

        assertThat(server().roleLimit().value()).isEqualTo(20);
        assertThat(server().databaseLimit().value()).isEqualTo(30);
    }

    @Test
    void aSuperuserIgnoresThoseLimitsButLeavesTheReserve() throws SQLException {
        admin("ALTER ROLE app_role SUPERUSER CONNECTION LIMIT 20; ALTER DATABASE app_role CONNECTION LIMIT 30");

        assertThat(server().roleLimit().known()).isFalse();
        assertThat(server().databaseLimit().known()).isFalse();
        assertThat(server().reserved().value()).isEqualTo(3);
    }

    @Test
    void reservesAddUp() throws SQLException {
        Map<String, String> settings =
                Map.of("max_connections", "40", "reserved_connections", "2", "rds.rds_reserved_connections", "4");
        try (Postgres other = Postgres.start(settings);
                Database managed = other.newDatabase();
                Connection connection = managed.connect()) {
            Server server = probe.server(connection);

            assertThat(server.limit().value()).isEqualTo(40);
            assertThat(server.reserved().value()).isEqualTo(3 + 2 + 4);
            assertThat(server.reserved().source()).contains(" + reserved_connections + rds.rds_reserved_connections");
        }
    }
}
