package io.github.poolsizing.fleet;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Tenants' pools on virtual time, on 97 usable slots. */
class SiblingsTest {

    private final SimulatedServer server = new SimulatedServer(97, 1);

    @Test
    void poolsThatNeverStartedTakeNothingFromTheOneInUse() {
        SimulatedPool used = tenants(30).get(0);

        used.callers = 10;
        server.run(ofSeconds(1));

        assertThat(used.out).isEqualTo(10);
    }

    /** Their even part of the guarantee of 43 is 1. */
    @Test
    void poolsShareTheirGuaranteesWhereReplicasCannotBeCounted() {
        server.tagged = false;
        List<SimulatedPool> tenants = tenants(30);
        tenants.subList(0, 10).forEach(this::request);

        tenants.get(0).callers = 50;
        server.run(ofSeconds(2));
        assertThat(tenants.get(0).out).isEqualTo(10);

        tenants.subList(10, 30).forEach(this::request);
        tenants.forEach(pool -> pool.callers = 50);
        server.run(ofSeconds(10));
        List<Integer> settled = tenants.stream().map(pool -> pool.open).toList();
        assertThat(server.open()).isBetween(30, 43);
        for (int i = 0; i < 50; i++) {
            server.tick();
            assertThat(tenants).extracting(pool -> pool.open).isEqualTo(settled);
        }
        assertThat(server.refusals).isZero();
    }

    @Test
    void asManyPoolsAsWouldFitWithoutTheStarterKeepTheirConnections() {
        for (SimulatedPool pool : tenants(9)) {
            pool.callers = 10;
            server.run(ofSeconds(1));
            assertThat(pool.out).isEqualTo(10);
            pool.callers = 0;
        }
        server.run(ofSeconds(10));

        assertThat(server.open()).isEqualTo(90);
    }

    @Test
    void onAShortServerThoseUnusedForLongestCloseAndThenSendNothing() {
        List<SimulatedPool> tenants = tenants(300);
        tenants.forEach(this::request);
        server.run(ofSeconds(1));
        int asked = censuses(tenants);
        int askedByClosed = censuses(tenants.subList(0, 250));

        server.run(Duration.ofMinutes(5));

        assertThat(server.open()).isEqualTo(87 / 2);
        assertThat(tenants.get(299).open).isEqualTo(1);
        assertThat(censuses(tenants.subList(0, 250))).isEqualTo(askedByClosed);
        assertThat(censuses(tenants) - asked).as("as often as one pool").isBetween(100, 150);
        assertThat(server.refusals).isZero();
    }

    @Test
    void minimumsThatFitStayOpenOnAShortServer() {
        List<SimulatedPool> tenants = tenants(40, "spring.datasource.hikari.minimum-idle=2");
        tenants.forEach(this::request);

        server.run(Duration.ofMinutes(1));

        assertThat(tenants).allSatisfy(pool -> assertThat(pool.open).isEqualTo(2));
        assertThat(server.refusals).isZero();
    }

    @Test
    void minimumsThatDoNotFitMakeWay() {
        List<SimulatedPool> tenants = tenants(100, "spring.datasource.hikari.minimum-idle=2");
        tenants.forEach(this::request);

        server.run(Duration.ofMinutes(1));

        assertThat(server.open()).isLessThanOrEqualTo(87 / 2);
        assertThat(server.refusals).isZero();
    }

    @Test
    void moreBusyPoolsThanFitGetEvenParts() {
        List<SimulatedPool> tenants = tenants(20);
        for (SimulatedPool pool : tenants) {
            pool.callers = 10;
            server.run(ofSeconds(1));
        }
        server.run(ofSeconds(5));

        assertThat(tenants).allSatisfy(pool -> assertThat(pool.out).isBetween(4, 5));
    }

    @Test
    void aTenantMayNestWhileTheOthersHoldTheWholeBudget() {
        List<SimulatedPool> tenants = tenants(87);
        for (SimulatedPool pool : tenants) {
            pool.callers = 1;
            server.tick();
        }
        SimulatedPool nesting = tenants.get(0);
        nesting.callers = 2;
        server.run(ofSeconds(3));
        assertThat(nesting.out).isEqualTo(1);

        nesting.nesting = 2;
        server.run(SimulatedServer.TICK.multipliedBy(2));

        assertThat(nesting.out).isEqualTo(2);
    }

    @Test
    void anUnusedSiblingsOldCensusDoesNotOutliveThePoolsOwn() {
        server.foreign = 92;
        List<SimulatedPool> tenants = tenants(2, "spring.datasource.hikari.minimum-idle=0");
        request(tenants.get(1));
        SimulatedPool busy = tenants.get(0);
        busy.callers = 10;
        server.run(ofSeconds(10));
        assertThat(busy.out).isEqualTo(5);

        server.failing = true;
        server.foreign = 0;
        server.run(Duration.ofMinutes(1));

        assertThat(busy.out).isEqualTo(10);
    }

    private List<SimulatedPool> tenants(int count, String... properties) {
        List<SimulatedPool> pools = server.start(SimulatedServer.settings(properties), count).pools;
        pools.forEach(pool -> pool.started = false);
        return pools;
    }

    private void request(SimulatedPool pool) {
        pool.callers = 1;
        server.tick();
        assertThat(pool.out).isEqualTo(1);
        pool.callers = 0;
    }

    private static int censuses(List<SimulatedPool> pools) {
        return pools.stream().mapToInt(pool -> pool.asked.size()).sum();
    }
}
