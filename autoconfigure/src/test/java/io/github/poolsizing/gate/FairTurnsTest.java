package io.github.poolsizing.gate;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.github.poolsizing.gate.GateDriver.Borrow;
import io.github.poolsizing.gate.NotAdmittedException.Reason;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The order among flows, and the quota of one that is overloaded. */
class FairTurnsTest {

    private enum Route {
        SLOW,
        QUICK
    }

    private final GateDriver pool = new GateDriver();

    @BeforeEach
    void passFirstFill() {
        pool.passFirstFill();
    }

    @Test
    void theFlowWithLessConnectionTimeGoesFirstAndWithinItTheEarliest() {
        pool.fixed(4, 4, 1);
        List<Borrow> slow = pool.outsideSql(2, Route.SLOW);
        pool.advance(ofMillis(50));
        pool.outsideSql(2, Route.QUICK);
        Borrow early = pool.borrow(Route.SLOW);
        Borrow first = pool.borrow(Route.QUICK);
        Borrow second = pool.borrow(Route.QUICK);

        slow.get(0).release();
        assertThat(List.of(early, first, second)).map(Borrow::admitted).containsExactly(false, true, false);
    }

    @Test
    void twoFlowsThatAlwaysWaitGetEqualTimeWhateverTheirHolds() {
        pool.fixed(1, 1, 1);
        Borrow holder = pool.borrow(Route.SLOW);
        Borrow slow = pool.borrow(Route.SLOW);
        Borrow quick = pool.borrow(Route.QUICK);
        int slowMillis = 0;
        int quickMillis = 0;
        for (int turn = 0; turn < 1000; turn++) {
            holder.release();
            boolean slowsTurn = slow.admitted();
            holder = slowsTurn ? slow : quick;
            slow = slowsTurn ? pool.borrow(Route.SLOW) : slow;
            quick = slowsTurn ? quick : pool.borrow(Route.QUICK);
            pool.advance(ofMillis(slowsTurn ? 20 : 1));
            slowMillis += slowsTurn ? 20 : 0;
            quickMillis += slowsTurn ? 0 : 1;
        }

        assertThat((double) slowMillis / quickMillis).isBetween(0.9, 1.1);
    }

    @Test
    void aFlowWithALongHoldIsPassedForAQuarterOfItsTimeoutAtMost() {
        pool.fixed(2, 2, 1);
        pool.outsideSql(1, Route.SLOW);
        Borrow holder = pool.borrow("job a");
        Borrow passed = pool.borrow(Route.SLOW);
        Duration waited = Duration.ZERO;
        for (int turn = 0; passed.waits() && turn < 1000; turn++) {
            Borrow next = pool.borrow("job " + (char) ('a' + turn % 20));
            pool.advance(ofMillis(50));
            waited = waited.plusMillis(50);
            holder.release();
            holder = next;
        }

        assertThat(waited).isBetween(ofMillis(7500), ofMillis(7700));
    }

    @Test
    void aCallerPastHalfItsTimeoutPrecedesOneThatHasJustCome() {
        pool.fixed(2, 2, 1);
        List<Borrow> holders = pool.outsideSql(2, Route.SLOW);
        Borrow pressed = pool.borrow(Route.SLOW);
        Borrow alsoPressed = pool.borrow(Route.SLOW);
        pool.advance(GateDriver.TIMEOUT.dividedBy(2).plusMillis(1));
        Borrow quick = pool.borrow(Route.QUICK);

        holders.get(0).release();
        assertThat(pressed.admitted()).isTrue();

        pool.advance(ofMillis(500));
        holders.get(1).release();
        assertThat(quick.admitted()).isTrue();
        assertThat(alsoPressed.waits()).isTrue();
    }

    @Test
    void nearItsTimeoutACallerPrecedesAllUnlessItsFlowIsTimingOutAnyway() {
        pool.fixed(2, 2, 1);
        List<Borrow> holders = pool.outsideSql(2, Route.SLOW);
        Borrow saved = pool.borrow(Route.SLOW);
        Borrow lost = pool.borrow(Route.SLOW);
        Borrow hopeless = pool.borrow(Route.SLOW);
        Borrow quick = pool.borrow(Route.QUICK);
        pool.advance(GateDriver.TIMEOUT.multipliedBy(4).dividedBy(5));

        holders.get(0).release();
        assertThat(saved.admitted()).isTrue();

        lost.timeOut();
        holders.get(1).release();
        assertThat(quick.admitted()).isTrue();
        assertThat(hopeless.waits()).isTrue();
    }

    @Test
    void aQuotaRefusesTheLatestRequestsAndNobodyElse() {
        pool.fixed(2, 2, 1);
        List<Borrow> holders = pool.outsideSql(2, Route.SLOW);
        Borrow first = pool.request(Route.SLOW);
        Borrow second = pool.request(Route.SLOW);
        Borrow later = pool.borrow(Route.SLOW);
        Borrow nested = holders.get(0).nest();
        Borrow quick = pool.request(Route.QUICK);

        pool.gate.flows().limit(Map.of(Route.SLOW, new FlowQuota(2, 100, "too slow")));

        assertThat(second.refusal()).isEqualTo(Reason.OVERLOADED);
        assertThat(pool.request(Route.SLOW).refusal()).isEqualTo(Reason.OVERLOADED);
        assertThat(List.of(first, later, nested, quick)).allMatch(Borrow::waits);
        assertThat(pool.gate.flows().refused()).isEqualTo(2);
        assertThat(pool.gate.waiting()).isEqualTo(4);

        pool.gate.flows().limit(Map.of());
        assertThat(pool.request(Route.SLOW).waits()).isTrue();
    }

    @Test
    void onlyTheFirstBorrowOfARequestIsRefusedAndNeverAHealthCheck() throws Exception {
        pool.fixed(1, 1, 1);
        Flow.enterRequest(true, 0);
        try {
            Flow.enterHandler(Route.SLOW);
            pool.gate.acquire(0).release();
            pool.outsideSql(1, Route.SLOW);
            pool.gate.flows().read(true);
            pool.gate.flows().limit(Map.of(Route.SLOW, new FlowQuota(0, 1, "too slow")));
            assertThat(refusal()).isEqualTo(Reason.TIMED_OUT);

            Flow.enterRequest(false, 0);
            Flow.enterHandler(Route.SLOW);
            assertThat(refusal()).isEqualTo(Reason.TIMED_OUT);

            Flow.enterRequest(true, 0);
            Flow.enterHandler(Route.SLOW);
            assertThat(refusal()).isEqualTo(Reason.OVERLOADED);
        } finally {
            Flow.leaveRequest();
        }
    }

    @Test
    void aConnectionThatOutlivesItsRequestMakesNoLaterBorrowNested() throws Exception {
        pool.fixed(4, 4, 1);
        Flow.enterRequest(true, 0);
        pool.gate.acquire(0);
        Lease nested = pool.gate.acquire(0);
        Flow.leaveRequest();

        assertThat(nested.depth).isEqualTo(2);
        assertThat(pool.gate.acquire(0).depth).isEqualTo(1);
    }

    private Reason refusal() {
        return catchThrowableOfType(NotAdmittedException.class, () -> pool.gate.acquire(0))
                .reason();
    }

    @Test
    void aQuotaOnThreadsRefusesEvenWhereConnectionsAreFree() {
        pool.adaptive(50, 10, 2);
        List<Borrow> holders = pool.outsideSql(5, Route.SLOW);
        pool.gate.flows().read(true);
        pool.gate.flows().limit(Map.of(Route.SLOW, new FlowQuota(1, 5, "too many threads")));

        assertThat(pool.request(Route.SLOW).refusal()).isEqualTo(Reason.OVERLOADED);
        holders.get(0).release();
        assertThat(pool.request(Route.SLOW).admitted()).isTrue();
    }

    @Test
    void anOverloadedFlowLeavesOthersTheLastConnectionAndTheLastInSql() {
        for (int ceiling : new int[] {4, 20}) {
            GateDriver busy = new GateDriver();
            busy.passFirstFill();
            busy.adaptive(ceiling, 4, 2);
            List<Borrow> holders = new ArrayList<>();
            Stream.generate(() -> busy.borrow(Route.SLOW).startStatement())
                    .limit(4)
                    .forEach(holders::add);
            Borrow slow = busy.request(Route.SLOW);
            busy.gate.flows().limit(Map.of(Route.SLOW, new FlowQuota(5, 100, "too slow")));

            holders.get(0).release();
            assertThat(slow.waits()).isTrue();
            Borrow quick = busy.request(Route.QUICK);
            quick.release();
            assertThat(slow.waits()).isTrue();

            busy.advance(Duration.ofSeconds(2));
            assertThat(slow.admitted()).as("once no other flow asks").isTrue();
        }
    }

    @Test
    void theNumberOfFlowsIsBounded() {
        pool.fixed(1, 1, 1);
        Borrow holder = pool.borrow();
        List<Borrow> waiters = new ArrayList<>();
        for (int i = 0; i < 3 * FlowTable.MOST; i++) {
            waiters.add(pool.borrow(i + " x"));
        }
        assertThat(pool.gate.flows().read(false)).hasSize(FlowTable.MOST + 1);

        holder.release();
        while (!waiters.isEmpty()) {
            Borrow next = waiters.stream().filter(Borrow::admitted).findFirst().orElseThrow();
            waiters.remove(next);
            next.release();
        }
        pool.advance(Duration.ofMinutes(6));
        assertThat(pool.gate.flows().read(false)).isEmpty();
    }

    @Test
    void withoutAQueueNoFlowIsKept() {
        GateDriver quiet = new GateDriver();
        quiet.adaptive(20, 10, 2);
        quiet.outsideSql(3, Route.SLOW);
        quiet.borrow(Route.QUICK).release();

        assertThat(quiet.gate.flows().read(false)).isEmpty();
    }
}
