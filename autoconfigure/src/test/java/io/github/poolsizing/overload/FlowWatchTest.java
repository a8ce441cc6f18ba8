package io.github.poolsizing.overload;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.poolsizing.gate.FlowQuota;
import io.github.poolsizing.gate.FlowReading;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One route on 200 threads, whose database serves 100 requests a second, in steps of 50 ms. */
class FlowWatchTest {

    private static final double STEP = 0.05;
    private static final int THREADS = 200;

    private final RequestThreads threads = new RequestThreads();
    private final FlowWatch watch = new FlowWatch();

    /** The times of arrival. */
    private final Deque<Double> backlog = new ArrayDeque<>();

    private final Deque<Double> waiting = new ArrayDeque<>();
    private double now;
    private double maxWait = 1;
    private double timeout = Double.POSITIVE_INFINITY;
    private int capacity = 100;
    private boolean closedLoop;
    private boolean probed;
    private boolean growing;
    private boolean elsewhere;
    private int comingBack;
    private long arrived;
    private long served;
    private long refused;
    private FlowQuota quota;

    FlowWatchTest() {
        threads.readFrom(() -> new RequestThreads.Use(THREADS, waiting.size() + backlog.size()));
    }

    @Test
    void lastingOverloadIsRefusedAndTheRestIsServedInTime() {
        run(6, 500);
        long before = served;
        run(5, 500);

        assertThat(served - before).isEqualTo(500);
        assertThat(now - waiting.getFirst()).isLessThan(maxWait);
        assertThat(backlog).isEmpty();
        assertThat(quota.reason()).isEqualTo("route waited for longer than poolsizing.requests.max-wait, 1.0 s.");
    }

    @Test
    void timeoutsThatKeepTheQueueFromGrowingHideNoOverload() {
        timeout = maxWait;
        run(2, 200);
        run(1, 180);
        run(1, 160);
        run(1, 140);

        assertThat(refused).isPositive();
        assertThat(now - waiting.getFirst()).isLessThan(maxWait);
    }

    @Test
    void aBurstIsNoOverloadThoughSomeOfItTimesOut() {
        timeout = maxWait;
        arrive(1000);
        run(30, 60);

        assertThat(served).isLessThan(arrived - 100);
        assertThat(refused).isZero();
    }

    @Test
    void refusalsEndWithTheOverload() {
        run(8, 200);
        long before = refused;
        run(4, 40);

        assertThat(before).isPositive();
        assertThat(refused).isEqualTo(before);
        assertThat(quota).isNull();
    }

    @Test
    void aBurstIsWorkedOffHoweverLongThatTakes() {
        probed = true;
        arrive(1000);
        run(30, 60);

        assertThat(waiting).hasSizeLessThan(5);
        assertThat(refused).isZero();
    }

    /** The threads run out after a quarter of a second. */
    @ParameterizedTest
    @ValueSource(doubles = {0.5, 1, 1.5})
    void soIsOneThatTakesAMomentToArrive(double seconds) {
        probed = true;
        run(seconds, 900);
        run(40, 40);

        assertThat(waiting).hasSizeLessThan(5);
        assertThat(refused).isZero();
    }

    /** As while a new application initialises its servlets. */
    @Test
    void soIsOneWhoseThreadsWereHeldUpOnTheirWayToThePool() {
        probed = true;
        elsewhere = true;
        arrive(1000);
        run(3, 40);
        elsewhere = false;
        run(30, 40);

        assertThat(waiting).hasSizeLessThan(5);
        assertThat(refused).isZero();
    }

    @Test
    void soIsOneThatASmallBurstAndAHiccupFollow() {
        maxWait = 30;
        probed = true;
        arrive(1000);
        run(4, 40);
        arrive(70);
        run(3, 40);
        stall(1, 40);
        run(30, 40);

        assertThat(waiting).hasSizeLessThan(5);
        assertThat(refused).isZero();
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5})
    void soIsOneBesideRandomTraffic(long seed) {
        Random random = new Random(seed);
        maxWait = 30;
        probed = true;
        arrive(1000);
        for (int i = 0; i < 90 / STEP; i++) {
            arrive((int) random.doubles(100).filter(chance -> chance < 0.04).count());
            run(STEP, 0);
        }

        assertThat(backlog).isEmpty();
        assertThat(refused).isZero();
    }

    @Test
    void soIsOneWhoseConnectionsComeBackTogether() {
        maxWait = 30;
        probed = true;
        stall(0.95, 600);
        run(0.25, 600);
        for (int i = 0; i < 10; i++) {
            stall(0.9, 0);
            run(0.1, 0);
        }

        assertThat(refused).isZero();
    }

    @Test
    void soIsOneThatComesSomeTimeAfterAnOverload() {
        maxWait = 30;
        probed = true;
        run(35, 200);
        run(15, 40);
        long before = refused;
        run(1, 900);
        run(40, 40);

        assertThat(before).isPositive();
        assertThat(refused).isEqualTo(before);
    }

    @Test
    void anOverloadThatBeginsWhileABurstDrainsIsFound() {
        maxWait = 30;
        probed = true;
        arrive(1000);
        run(3, 40);
        run(2, 200);

        assertThat(backlog).isEmpty();
    }

    @Test
    void clientsThatWaitForTheirAnswersOutliveAHiccup() {
        maxWait = 30;
        closedLoop = true;
        probed = true;
        arrive(280);
        run(10, 0);
        stall(0.3, 0);
        run(10, 0);

        assertThat(refused).isZero();
    }

    @Test
    void aStandingQueueWithinMaxWaitIsNoOverload() {
        maxWait = 6;
        closedLoop = true;
        arrive(500);
        run(60, 0);

        assertThat(refused).isZero();
    }

    @Test
    void aDatabaseThatIsBackWithinMaxWaitCostsNoRequest() {
        maxWait = 30;
        run(5, 60);
        stall(20, 60);
        run(40, 60);

        assertThat(waiting).hasSizeLessThan(5);
        assertThat(refused).isZero();
    }

    @Test
    void aPauseOfTheJvmIsNoOverload() {
        run(5, 80);
        now += 10;
        arrive(800);
        step(10);
        run(45, 80);

        assertThat(refused).isZero();
    }

    @Test
    void aFlowThatTakesTheThreadsIsRefusedOnlyWhileOthersAsk() {
        maxWait = 30;
        run(8, 200);
        assertThat(refused).isZero();

        probed = true;
        run(1, 200);
        assertThat(backlog).isEmpty();
        assertThat(waiting.size()).isBetween(50, 100);
        assertThat(quota.reason()).contains("most of the 200 request threads");
    }

    @Test
    void clientsThatComeBackAtOnceDoNotKeepAQuotaAlive() {
        maxWait = 30;
        closedLoop = true;
        probed = true;
        arrive(500);
        run(5, 0);
        probed = false;
        run(30, 0);
        long before = refused;
        run(60, 0);

        assertThat(before).isPositive();
        assertThat(refused).isEqualTo(before);
    }

    @Test
    void anOverloadThatLastsGetsItsQuotaBackBeforeOthersWaitLong() {
        maxWait = 30;
        probed = true;
        run(10, 200);
        for (int i = 0; i < 2000; i++) {
            run(STEP, 200);
            assertThat(backlog.isEmpty() ? 0 : now - backlog.getFirst()).isLessThan(1);
            assertThat(watch.refusing()).isNotNull();
        }
    }

    @Test
    void soDoesOneOfClientsThatPauseAtRandom() {
        Random random = new Random(1);
        maxWait = 30;
        probed = true;
        int longest = 0;
        int unrefused = 0;
        for (int i = 0; i < 600 / STEP; i++) {
            int pausing = 500 - waiting.size() - backlog.size();
            arrive((int) random.doubles(pausing).filter(chance -> chance < 0.3).count());
            run(STEP, 0);
            unrefused = quota == null && refused > 0 ? unrefused + 1 : 0;
            longest = Math.max(longest, unrefused);
        }

        assertThat(longest * STEP).isBetween(STEP, 1.2);
    }

    @Test
    void inAnOutageAFlowKeepsAsManyWaitersAsLeaveThreadsToOthers() {
        maxWait = 30;
        probed = true;
        run(5, 100);
        capacity = 0;
        run(8, 100);

        assertThat(waiting).hasSize(150);
        assertThat(backlog).isEmpty();

        long before = refused;
        capacity = 300;
        run(5, 100);
        assertThat(refused).as("after the outage").isEqualTo(before);
    }

    @Test
    void severalSlowRoutesTakeTheThreadsTogether() {
        List<FlowReading> flows = List.of(taking("a", 70), taking("b", 65), taking("c", 60), taking("quick", 5));
        Crowding three = Crowding.of(THREADS, flows, Set.of("a", "b", "quick"));

        assertThat(three).isEqualTo(new Crowding(true, 70, 3, 5, true));
        assertThat(flows).map(three::includes).containsExactly(true, true, true, false);
        assertThat(Crowding.of(THREADS, flows, Set.of("a", "b", "c")).othersAsk())
                .isFalse();
        assertThat(Crowding.of(THREADS, flows.subList(0, 1), Set.of()).ofMostThreads())
                .isFalse();
    }

    private static FlowReading taking(Object route, int threads) {
        return new FlowReading(route, true, 0, threads, 0, 0, 0, 1, 0, 0, 0);
    }

    @Test
    void nothingIsRefusedWhileThePoolGrows() {
        growing = true;
        run(10, 200);

        assertThat(refused).isZero();
    }

    private void run(double seconds, int perSecond) {
        for (long i = Math.round(seconds / STEP); i > 0; i--) {
            now += STEP;
            arrive((int) Math.round(perSecond * STEP));
            step(STEP);
        }
    }

    private void stall(double seconds, int perSecond) {
        capacity = 0;
        run(seconds, perSecond);
        capacity = 100;
    }

    private void arrive(int requests) {
        for (int i = 0; i < requests; i++) {
            backlog.add(now);
        }
    }

    private void step(double seconds) {
        arrive(comingBack);
        comingBack = 0;
        for (int i = 0; !elsewhere && i < capacity * STEP && waiting.poll() != null; i++) {
            served++;
            arrive(closedLoop ? 1 : 0);
        }
        while (quota != null && waiting.size() > Math.min(quota.waiting(), quota.inAll())) {
            waiting.removeLast();
            refused++;
            comingBack += closedLoop ? 1 : 0;
        }
        while (waiting.size() < THREADS && !backlog.isEmpty()) {
            threads.requestStarted();
            threads.asks(Name.ROUTE);
            arrived++;
            double since = backlog.poll();
            if (quota != null && waiting.size() >= Math.min(quota.waiting(), quota.inAll())) {
                refused++;
                comingBack += closedLoop ? 1 : 0;
            } else {
                waiting.add(since);
            }
        }
        if (probed) {
            threads.asks("probe");
        }
        threads.tick(Math.round(now * 1e9));
        double longest = waiting.isEmpty() ? 0 : now - waiting.getFirst();
        while (!waiting.isEmpty() && now - waiting.getFirst() >= timeout) {
            waiting.removeFirst();
        }
        var flow = elsewhere
                ? taking(Name.ROUTE, 0)
                : new FlowReading(Name.ROUTE, true, 0, waiting.size(), arrived, served, longest, 1, 0, refused, 0);
        threads.atPool(List.of(flow));
        quota = watch.next(seconds, flow, threads.load(), maxWait, growing);
    }

    private enum Name {
        ROUTE;

        @Override
        public String toString() {
            return "route";
        }
    }
}
