package io.github.poolsizing.overload;

import static io.github.poolsizing.overload.SimulatedService.Result.REFUSED;
import static io.github.poolsizing.overload.SimulatedService.Result.SERVED;
import static io.github.poolsizing.overload.SimulatedService.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.github.poolsizing.gate.FlowReading;
import io.github.poolsizing.overload.SimulatedService.Answer;
import io.github.poolsizing.overload.SimulatedService.Route;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DoorTest {

    private static final Duration TWO_SECONDS = Duration.ofSeconds(2);

    /** Ten connections serve 100 of these a second. */
    private static final Route QUERY = new Route("/query", 0.1, 0);

    private static final Route PING = new Route("/ping", 0, 0.001);

    @Test
    void nothingIsRefusedWhereAPlainPoolAnswersEverybodyWithinTheTimeout() {
        int comparable = 0;
        for (long seed = 0; seed < 40; seed++) {
            SimulatedService plain = drawn(seed, Shedding.Action.NONE);
            if (plain.answers.stream().allMatch(answer -> answer.latency() < TIMEOUT)) {
                comparable++;
                assertThat(drawn(seed, Shedding.Action.REFUSE).count(SERVED))
                        .as("seed %d", seed)
                        .isEqualTo(plain.answers.size());
            }
        }
        assertThat(comparable).isBetween(10, 39);
    }

    @Test
    void anOverloadedRouteIsListedOnceWhetherOrNotItsBorrowsHaveAnotherName() {
        SimulatedService service =
                new SimulatedService(10, TWO_SECONDS).send(QUERY, 300, 0, 30).runUntil(20);

        assertThat(service.shedding.flows(List.of(new FlowReading(PING, 5, 1, 2))))
                .extracting(flow -> flow.reading().name(), flow -> flow.refused() > 0)
                .containsExactly(tuple("/ping", false), tuple("/query", true));
        assertThat(service.shedding.flows(List.of(new FlowReading(QUERY, 5, 1, 2))))
                .hasSize(1);
    }

    /** A stall, a burst and clients that wait for their answers, over a steady load. */
    private static SimulatedService drawn(long seed, Shedding.Action action) {
        Random random = new Random(new Random(seed).nextLong());
        SimulatedService service = new SimulatedService(10, null);
        service.action = action;
        return service.send(QUERY, random.nextDouble(10, 80), 0, 40)
                .send(new Route("/burst", 0.1, 0), random.nextDouble(50, 500), 5, random.nextDouble(6, 12))
                .clients(new Route("/loop", 0.1, 0), random.nextInt(400))
                .lock(10, 10 + random.nextDouble(2, 20))
                .runUntil(80);
    }

    @ParameterizedTest
    @ValueSource(doubles = {0.05, 0.1, 0.5})
    void byDefaultTwiceTheCapacityIsContainedWithinTwoTimeoutsOfTheThreadsRunningOut(double hold) {
        Route route = new Route("/query", hold, 0);
        SimulatedService service = new SimulatedService(10, null)
                .send(route, 2 * 10 / hold, 0, 300)
                .send(PING, 2, 0, 300)
                .runUntil(340);
        double contained = service.threadsRanOutAt + 2 * TIMEOUT;

        assertThat(service.sent(PING, contained, 300)).isNotEmpty().allMatch(answer -> answer.latency() < 1);
        assertThat(served(service.sent(route, contained, 300), TIMEOUT))
                .isGreaterThan(0.95 * 10 / hold * (300 - contained));
    }

    @ParameterizedTest
    @CsvSource({"2, 45", "3, 30", "5, 30", "20, 10", "0.1, 1000"})
    void aSlowRouteKeepsItsConnectionsBusyAndLeavesThreadsToOthers(double hold, double perSecond) {
        Route slow = new Route("/slow", hold, 0);
        SimulatedService service = new SimulatedService(42, TWO_SECONDS)
                .send(slow, perSecond, 0, 120)
                .send(PING, 20, 0, 120)
                .runUntil(170);

        assertThat(service.sent(PING, 40, 120)).allMatch(answer -> answer.latency() < 0.1);
        assertThat(served(service.sent(slow, 40, 120), 2 * hold + 2)).isGreaterThan(0.9 * 42 / hold * 80);
    }

    @Test
    void aQuickRouteThatWaitedBehindAnOverloadedOneIsNotRefused() {
        Route quick = new Route("/quick", 0.002, 0);
        SimulatedService service = new SimulatedService(10, null)
                .send(QUERY, 300, 0, 100)
                .send(quick, 20, 0, 100)
                .runUntil(140);

        assertThat(service.count(REFUSED)).isPositive();
        assertThat(service.sent(quick, 0, 100)).allMatch(answer -> answer.result() == SERVED);
    }

    @Test
    void overloadedRoutesShareTheThreadsAndLeaveSomeFree() {
        Route other = new Route("/other", 0.1, 0);
        SimulatedService service = new SimulatedService(10, null)
                .send(QUERY, 400, 0, 150)
                .send(other, 100, 0, 150)
                .send(PING, 5, 0, 150)
                .runUntil(190);

        assertThat(service.sent(PING, 80, 150)).allMatch(answer -> answer.latency() < 0.1);
        assertThat(served(service.sent(other, 80, 150), TIMEOUT))
                .isGreaterThan(0.7 * served(service.sent(QUERY, 80, 150), TIMEOUT));
    }

    @Test
    void refusalsEndWithTheOverload() {
        SimulatedService service = new SimulatedService(10, TWO_SECONDS)
                .send(QUERY, 300, 0, 20)
                .send(QUERY, 50, 20, 40)
                .send(QUERY, 2000, 30, 30.08)
                .runUntil(45);

        assertThat(service.count(REFUSED)).isPositive();
        assertThat(service.sent(QUERY, 22, 40)).allMatch(answer -> answer.result() == SERVED);
        assertThat(service.shedding.overloads()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"30, 35", "30, 90", "2, 6"})
    void clientsThatComeStraightBackAreAllServedAgainAfterAnOutage(int maxWait, double outage) {
        SimulatedService service = new SimulatedService(40, Duration.ofSeconds(maxWait))
                .clients(QUERY, 300)
                .lock(60, 60 + outage)
                .runUntil(250);

        assertThat(service.count(REFUSED)).isPositive();
        assertThat(service.sent(QUERY, 60 + outage + Math.max(maxWait, 15), 250))
                .isNotEmpty()
                .allMatch(answer -> answer.result() == SERVED);
    }

    @Test
    void aDatabaseThatStopsLeavesThreadsToTheRoutesWithoutIt() {
        SimulatedService service = new SimulatedService(10, null)
                .send(QUERY, 50, 0, 200)
                .send(PING, 2, 0, 200)
                .lock(10, 300)
                .runUntil(240);

        assertThat(service.sent(PING, 10 + TIMEOUT + 5, 200)).isNotEmpty().allMatch(answer -> answer.latency() < 1);
    }

    @Test
    void aRouteThatIsSlowByNatureIsNotRefusedThoughItTakesEveryThread() {
        Route download = new Route("/download", 0.002, 10);
        SimulatedService service = new SimulatedService(2, TWO_SECONDS)
                .send(download, 40, 0, 60)
                .send(new Route("/quick", 0.002, 0), 50, 0, 60)
                .runUntil(200);

        assertThat(service.sent(download, 50, 60)).allMatch(answer -> answer.latency() > 30);
        assertThat(service.count(REFUSED)).isZero();
        assertThat(service.advice).isNull();
    }

    @Test
    void suchARouteIsLeftAloneAgainOnceThePoolHasNoQueue() {
        Route download = new Route("/download", 0.002, 10);
        SimulatedService service = new SimulatedService(10, TWO_SECONDS)
                .send(download, 16, 0, 100)
                .lock(20, 25)
                .runUntil(150);

        assertThat(service.count(REFUSED)).isPositive();
        assertThat(service.sent(download, 26, 100)).allMatch(answer -> answer.result() == SERVED);
    }

    @Test
    void shortWaitsNowAndThenKeepNoOverloadAlive() {
        Route partner = new Route("/partner", 0.02, 3);
        SimulatedService service = new SimulatedService(2, TWO_SECONDS)
                .send(partner, 40, 0, 100)
                .lock(20, 23)
                .runUntil(150);

        assertThat(service.count(REFUSED)).isPositive();
        assertThat(service.sent(partner, 35, 100)).allMatch(answer -> answer.result() == SERVED);
    }

    @Test
    void aPauseOfTheJvmIsNoWait() {
        SimulatedService service = new SimulatedService(10, TWO_SECONDS)
                .send(QUERY, 1000, 0, 0.1)
                .send(QUERY, 40, 0, 20)
                .runUntil(0.2)
                .freeze(2.5)
                .runUntil(30);

        assertThat(service.answers).anyMatch(answer -> answer.latency() > 3);
        assertThat(service.count(REFUSED)).isZero();
    }

    @Test
    void aPoolThatAdvisesOnlyCounts() {
        SimulatedService service = new SimulatedService(10, TWO_SECONDS);
        service.action = Shedding.Action.COUNT;
        service.send(QUERY, 200, 0, 10).send(PING, 5, 0, 10).runUntil(40);

        assertThat(service.count(REFUSED) + service.shedding.refused()).isZero();
        assertThat(service.shedding.wouldRefuse()).isPositive();
        assertThat(service.shedding.wouldRefuseByRoute()).containsOnlyKeys("/query");
        assertThat(service.advice).endsWith("Set poolsizing.mode=adaptive to refuse its excess and serve the others.");
    }

    @Test
    void aPoolThatDoesNotShedNeverInspectsTheServer() {
        SimulatedService service = new SimulatedService(10, TWO_SECONDS);
        service.action = Shedding.Action.NONE;
        service.send(QUERY, 200, 0, 10).runUntil(40);

        assertThat(service.threadsRanOutAt).isPositive();
        assertThat(service.inspections + service.count(REFUSED)).isZero();
    }

    @Test
    void aPoolThatStopsRefusesNoMore() {
        SimulatedService service =
                new SimulatedService(10, TWO_SECONDS).send(QUERY, 200, 0, 20).runUntil(10);
        long before = service.shedding.refused();
        service.action = Shedding.Action.NONE;
        service.shedding.stop();

        assertThat(service.runUntil(20).shedding.refused()).isPositive().isEqualTo(before);
    }

    @Test
    void theRouteThatKeptOthersFromAThreadIsNamedWithTheSettingAgainstIt() {
        assertThat(adviceAfterLock(QUERY, 2))
                .isEqualTo("/query held 200 of the 200 request threads while other requests waited for one."
                        + " Set poolsizing.requests.max-wait=2s to refuse its excess and serve the others.");
        assertThat(adviceAfterLock(new Route("/exempt", 0.1, 0), 2)).endsWith("waited for one.");
        assertThat(adviceAfterLock(QUERY, 0)).as("where nobody else asked").isNull();
    }

    private static String adviceAfterLock(Route route, double pingsPerSecond) {
        return new SimulatedService(10, null)
                .send(route, 50, 0, 20)
                .send(PING, pingsPerSecond, 0, pingsPerSecond == 0 ? 0 : 20)
                .lock(2, 12)
                .runUntil(40)
                .advice;
    }

    @Test
    void theServersQueueGetsABoundedNumberOfMarkers() {
        SimulatedService service = new SimulatedService(10, Duration.ofHours(1))
                .clients(QUERY, 2000)
                .lock(0, 1000)
                .runUntil(200);

        assertThat(service.backlog()).isBetween(1801, 1800 + Backlog.MOST_MARKERS);
    }

    private static double served(List<Answer> answers, double within) {
        return answers.stream()
                .filter(answer -> answer.result() == SERVED && answer.latency() <= within)
                .count();
    }
}
