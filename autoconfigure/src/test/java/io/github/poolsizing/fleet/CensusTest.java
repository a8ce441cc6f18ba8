package io.github.poolsizing.fleet;

import static io.github.poolsizing.fleet.Fleet.eventually;
import static io.github.poolsizing.fleet.Fleet.input;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.github.poolsizing.actuate.FleetReport;
import io.github.poolsizing.actuate.PoolSizingEndpoint;
import io.github.poolsizing.autoconfigure.PoolRegistrar;
import io.github.poolsizing.fixture.App;
import io.github.poolsizing.fixture.Crowd;
import io.github.poolsizing.fixture.LimitedServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.test.util.ReflectionTestUtils;

/** Whom running applications count, and what they report of each other. */
class CensusTest {

    private final List<App> apps = new ArrayList<>();
    private LimitedServer server;

    @AfterEach
    void stop() {
        apps.forEach(App::close);
        if (server != null) {
            server.close();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"postgresql", "mariadb"})
    void fourReplicasWithAUserEachCountFour(String driver) throws SQLException {
        server = LimitedServer.start(driver, 39);
        List<String> users = List.of("pod1", "pod2", "pod3", "pod4");
        for (String user : users) {
            server.addAccount(user);
            start("spring.datasource.username=" + user).warm();
        }

        eventually()
                .untilAsserted(() -> assertThat(apps).allSatisfy(app -> {
                    assertThat(input(app, "replicas")).isEqualTo(4);
                    FleetReport fleet = app.report().fleet();
                    int open = users.stream().mapToInt(server::connections).sum();
                    // On MariaDB the administrator's connection cannot be told from those of other accounts.
                    assertThat(fleet.open()).isEqualTo(driver.equals("mariadb") ? open + 1 : open);
                    assertThat(fleet.instances())
                            .extracting(FleetReport.Instance::self)
                            .containsExactly(true, false, false, false);
                    assertThat(fleet.instances().get(0).open())
                            .isEqualTo(server.connections(app.pool().getUsername()));
                    assertThat(fleet.instances().get(1).exact()).isEqualTo(driver.equals("postgresql"));
                    assertThat(fleet.instances().get(1).inUse()).isNull();
                }));
    }

    @Test
    void twoReplicasWhoseMariaDbUserHasAnAtSignCountTwo() throws SQLException {
        server = LimitedServer.start("mariadb", 40);
        server.addAccount("app@srv");
        start("spring.datasource.username=app@srv").warm();
        start("spring.datasource.username=app@srv").warm();

        eventually()
                .untilAsserted(() -> assertThat(apps).allSatisfy(app -> {
                    assertThat(input(app, "replicas")).isEqualTo(2);
                    assertThat(app.report().fleet().open()).isEqualTo(server.connections("app@srv"));
                }));
    }

    @ParameterizedTest
    @ValueSource(strings = {"postgresql", "mariadb"})
    void instancesRestoredFromOneSnapshotEndUpWithAnIdEach(String driver) throws SQLException {
        server = LimitedServer.start(driver, 40);
        for (int i = 0; i < 3; i++) {
            LocalInstance restored = instance(start());
            ReflectionTestUtils.setField(restored, "id", "of the snapshot");
            restored.pools().forEach(PoolCensus::idChanged);
            restored.tick(0); // the clock jumps, as after a restore
        }
        App first = apps.get(0);
        for (App app : apps) {
            app.warm();
        }

        try (Crowd requests = Crowd.of(1, () -> first.execute(server.sleep(0.02)))) {
            eventually()
                    .untilAsserted(() -> assertThat(apps).allSatisfy(app -> {
                        FleetReport fleet = app.report().fleet();
                        assertThat(fleet).isNotNull();
                        assertThat(fleet.instances())
                                .extracting(FleetReport.Instance::open)
                                .containsExactly(2, 2, 2);
                        assertThat(fleet.open()).isEqualTo(server.connections());
                    }));
            assertThat(requests.failures()).isEmpty();
        }
        assertThat(apps).extracting(app -> instance(app).id()).doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @ValueSource(strings = {"postgresql", "mariadb"})
    void poolsOfOneApplicationWithAUserEachAreOneMemberAndNoTwins(String driver) throws SQLException {
        server = LimitedServer.start(driver, 40);
        server.addAccount("reports");
        App app = start().warm();
        String id = instance(app).id();
        try (HikariDataSource reports = new HikariDataSource()) {
            reports.setJdbcUrl(server.url());
            reports.setUsername("reports");
            reports.setPassword(server.password());
            app.context()
                    .getBean(PoolRegistrar.class)
                    .register("reports", reports)
                    .getConnection()
                    .close();

            // The second census in a row that suspects a twin has no fleet.
            Set<String> censuses = new HashSet<>();
            eventually().until(() -> {
                FleetReport fleet = app.report().fleet();
                assertThat(fleet).isNotNull();
                if (fleet.open() == server.connections() + server.connections("reports")) {
                    censuses.add(fleet.time());
                }
                return censuses.size() >= 2;
            });

            assertThat(app.report().fleet().replicas()).isEqualTo(1);
            assertThat(instance(app).id()).isEqualTo(id);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"postgresql", "mariadb"})
    void otherServicesAndClientsAreTotals(String driver) throws SQLException {
        server = LimitedServer.start(driver, 40);
        App app = start().warm();
        start("spring.application.name=billing").warm();

        eventually().untilAsserted(() -> {
            FleetReport fleet = app.report().fleet();
            assertThat(fleet.replicas()).isEqualTo(1);
            assertThat(fleet.open()).isEqualTo(2);
            assertThat(fleet.instances().get(0).name()).isNotBlank();
            assertThat(fleet.otherServices()).isEqualTo(new FleetReport.OtherServices(1, server.connections() - 2));
            assertThat(fleet.open()
                            + fleet.otherServices().open()
                            + fleet.otherClients().open()
                            + fleet.free())
                    .isEqualTo(fleet.slots());
        });
    }

    @Test
    void sessionsThatThePoolGaveUpAreNoTwinsOnceTheIdIsKnownToBeUnique() throws SQLException {
        server = LimitedServer.start("postgresql", 40);
        App app = start().warm();
        eventually().until(() -> server.connections() == 2); // a login under way would keep the old id
        LocalInstance instance = instance(app);
        instance.renew(instance.id(), Instant.EPOCH);
        String id = instance.id();
        try (Connection lingering = server.connect()) {
            try (Connection own = app.pool().getConnection()) {
                lingering.setClientInfo("ApplicationName", own.getClientInfo("ApplicationName"));
            }

            Set<String> censuses = new HashSet<>();
            eventually().until(() -> {
                FleetReport fleet = app.report().fleet();
                if (fleet != null && fleet.replicas() == 1 && fleet.open() == 3) {
                    censuses.add(fleet.time());
                }
                return censuses.size() >= 3;
            });

            assertThat(server.connections()).isEqualTo(3);
            assertThat(instance.id()).isEqualTo(id);
        }
    }

    private App start(String... properties) {
        App app = App.start(App.builder()
                .properties(server.properties())
                .properties("poolsizing.mode=static", "poolsizing.database.cores=1")
                .properties(properties));
        apps.add(app);
        return app;
    }

    private static LocalInstance instance(App app) {
        Object pools = ReflectionTestUtils.getField(app.context().getBean(PoolSizingEndpoint.class), "pools");
        return (LocalInstance) ReflectionTestUtils.getField(pools, "instance");
    }
}
