package io.github.poolsizing.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.poolsizing.fleet.SimulatedServer.Replica;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The sharing rule on a {@link SimulatedServer}. With 97 usable slots the reserve is 10 and the budget 87. */
@Tag("long")
class SharingSimulationTest {

    private static final int ALL = 10_000;

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("seeds", 10));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void oneBusyReplicaOfEightGetsWhatTheOthersLeaveAndHandsItOn(int seed) {
        SimulatedServer server = new SimulatedServer(97, seed);
        List<Replica> fleet = server.start(8, "orders");
        server.run(10);
        Replica first = fleet.get(0);
        Replica next = fleet.get(1);

        first.wants = ALL;
        assertThat(server.secondsUntil(() -> first.open >= 0.9 * (87 - 7 * 2), 15))
                .isFinite();

        server.run(10);
        first.wants = 0;
        next.wants = ALL;
        double toGuarantee = server.secondsUntil(() -> next.open >= next.guaranteed, 5);
        assertThat(toGuarantee).isFinite();
        assertThat(server.secondsUntil(() -> next.open >= 0.9 * (87 - 6 * 2 - 10), 15 - toGuarantee))
                .isFinite();
        assertThat(server.refusals).isZero();
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aBorrowerThatStaysBusyYieldsUntilAllWhoAreBusyHaveTheSame(int seed) {
        SimulatedServer server = new SimulatedServer(97, seed);
        List<Replica> fleet = server.start(8, "orders");
        fleet.get(0).wants = ALL;
        server.run(30);
        for (int busy = 2; busy <= 4; busy++) {
            Replica next = fleet.get(busy - 1);
            next.wants = ALL;
            assertThat(server.secondsUntil(() -> next.open >= next.guaranteed, 5))
                    .isFinite();
            server.run(30);
            assertEvenAndSteady(server, fleet.subList(0, busy), 60);
        }
        assertThat(server.refusals).isZero();
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void allOthersMayWakeAtAnyMomentWhileOneBorrows(int seed) {
        for (int tenths = 0; tenths < 150; tenths += 3) {
            SimulatedServer server = new SimulatedServer(97, seed * 1000L + tenths);
            List<Replica> fleet = server.start(8, "orders");
            server.run(10);
            fleet.get(0).wants = ALL;
            server.run(tenths / 10.0);
            fleet.forEach(replica -> replica.wants = ALL);
            server.run(10);
            assertThat(server.refusals).as("woken after %d00 ms", tenths).isZero();
        }
    }

    @ParameterizedTest(name = "{0} slots, {1}")
    @CsvSource({
        "37,  8, replicas.surge=25%",
        "97, 12, replicas.max=12",
        "97, 30, replicas.max=30",
        "97, 12, replicas.max=12 database.max-connections=97"
    })
    void aReplicaThatHasBorrowedAllItCanLeavesRoomForAJump(int slots, int most, String settings) {
        for (int present = 1; present < most; present++) {
            SimulatedServer server = new SimulatedServer(slots, present);
            server.start(present, "orders", settings.split(" ")).get(0).wants = ALL;
            server.run(30);
            server.start(most - present, "orders", settings.split(" ")).forEach(replica -> replica.wants = ALL);
            server.run(30);
            assertThat(server.refusals).as("from %d replicas", present).isZero();
        }
    }

    @ParameterizedTest
    @CsvSource({"2", "3", "5", "12"})
    void servicesThatDeclareNoShareEndEven(int services) {
        SimulatedServer server = new SimulatedServer(97, services);
        for (int i = 0; i < services; i++) {
            server.start(1, "service " + i).get(0).wants = ALL;
            server.run(20);
        }
        assertEvenAndSteady(server, server.replicas, 60);
        assertThat(server.used()).isBetween(70, 87);
        assertThat(server.refusals).isZero();
    }

    @ParameterizedTest(name = "{0} slots, {1} replicas")
    @CsvSource({"97, 1", "97, 3", "37, 1", "37, 2", "497, 8"})
    void aClientWithoutTheStarterGetsWhatPlainPoolsWouldLeaveIt(int slots, int replicas) {
        SimulatedServer server = new SimulatedServer(slots, 1);
        server.start(replicas, "orders").forEach(replica -> replica.wants = ALL);
        server.run(30);

        while (server.admitForeign()) {
            server.run(0.5);
        }

        assertThat(server.foreign).isGreaterThanOrEqualTo(slots - 10 * replicas);
        assertThat(server.replicas)
                .allSatisfy(replica -> assertThat(replica.open).isGreaterThanOrEqualTo(8));
    }

    /** In each pause between censuses, 2% of the fleet die and as many arrive, and a tenth change their load. */
    @ParameterizedTest(name = "{0} replicas on {1} slots")
    @CsvSource({"2, 37", "3, 97", "8, 97", "20, 97", "20, 497", "100, 997", "300, 1997", "1000, 4997"})
    void aFleetInFluxStaysUnderTheLimitAndThenComesToRest(int size, int slots) {
        Random random = new Random(size);
        SimulatedServer server = new SimulatedServer(slots, size);
        String declared = "replicas.max=" + size;
        server.start(size, "orders", declared);
        double pause = CensusSchedule.pause(size, random).toMillis() / 1000.0;
        for (int step = 0; step < (size > 100 ? 100 : 1000); step++) {
            for (Replica replica : List.copyOf(server.replicas)) {
                if (random.nextDouble() < 0.002) {
                    server.replicas.remove(replica);
                    server.start(1, "orders", declared);
                } else if (random.nextDouble() < 0.01) {
                    replica.wants = random.nextInt(3) == 0 ? ALL : random.nextInt(4);
                }
            }
            server.run(pause / 10);
        }
        server.run(Math.max(40, 8 * pause));
        List<Replica> busy =
                server.replicas.stream().filter(replica -> replica.wants == ALL).toList();
        assertThat(busy).allSatisfy(replica -> assertThat(replica.open).isGreaterThanOrEqualTo(replica.guaranteed));
        if (size <= 100) {
            assertEvenAndSteady(server, busy, 5 * pause);
        } else {
            // So many are still moving towards equal shares, and few overshoot on the way.
            server.replicas.forEach(replica -> replica.opened = replica.closed = 0);
            server.run(10 * pause);
            assertThat(server.replicas.stream()
                            .mapToInt(replica -> Math.min(replica.opened, replica.closed))
                            .sum())
                    .as("connections opened and closed again")
                    .isLessThanOrEqualTo(size / 10);
        }
        assertThat(server.refusals).isZero();
    }

    /** At rest no connection is opened, and no more censuses are taken than the schedule has. */
    private static void assertEvenAndSteady(SimulatedServer server, List<Replica> busy, double seconds) {
        IntSummaryStatistics open =
                busy.stream().mapToInt(replica -> replica.open).summaryStatistics();
        if (!busy.isEmpty()) {
            assertThat(open.getMax()).as("%s", open).isLessThanOrEqualTo(Math.max(open.getMin() + 1, (int)
                    (1.2 * open.getMin())));
        }
        long opened = opened(server);
        long censuses = server.censuses;
        server.run(seconds);
        assertThat(opened(server) - opened).as("connections opened").isZero();
        long ofService = server.replicas.size();
        double pause = Math.max(2, Math.min(60, ofService / 10.0));
        assertThat(server.censuses - censuses).isLessThanOrEqualTo((long) (ofService * (seconds / pause + 1)));
    }

    private static long opened(SimulatedServer server) {
        return server.replicas.stream().mapToLong(replica -> replica.opened).sum();
    }
}
