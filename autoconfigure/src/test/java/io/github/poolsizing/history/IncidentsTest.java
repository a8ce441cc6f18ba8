package io.github.poolsizing.history;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.poolsizing.diagnosis.Verdict;
import io.github.poolsizing.diagnosis.Verdict.Code;
import io.github.poolsizing.failover.Move;
import io.github.poolsizing.sizing.Finding;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.logging.impl.NoOpLog;
import org.junit.jupiter.api.Test;

class IncidentsTest {

    private final List<String> lines = new ArrayList<>();

    @SuppressWarnings("serial")
    private final PoolLog log = new PoolLog("orders", new NoOpLog() {
        @Override
        public void info(Object line) {
            lines.add("INFO " + line);
        }

        @Override
        public void warn(Object line) {
            lines.add("WARN " + line);
        }
    });

    private final Incidents incidents = new Incidents(log, List::of);
    private Instant now = Instant.EPOCH;
    private long timeouts;

    @Test
    void aQueueWithShortWaitsIsNoIncident() {
        pass(60, Code.DATABASE_SATURATED, 900);

        assertThat(incidents.all()).isEmpty();
        assertThat(lines).isEmpty();
    }

    @Test
    void troubleThatReturnsWithinTenSecondsIsOneIncident() {
        pass(3, Code.WARMING_UP, 2000);
        pass(9, Code.HEALTHY, 0);
        pass(3, Code.CANNOT_CONNECT, 5000);
        pass(10, Code.HEALTHY, 0);

        assertThat(incidents.all()).singleElement().satisfies(incident -> {
            assertThat(incident.start()).isEqualTo(Instant.EPOCH.minusSeconds(1));
            assertThat(incident.end()).isEqualTo(Instant.EPOCH.plusSeconds(15));
            assertThat(incident.worstWait()).hasSeconds(5);
            assertThat(incident.verdicts()).map(Verdict::code).containsExactly(Code.CANNOT_CONNECT);
        });
        assertThat(lines).hasSize(3).allMatch(line -> line.startsWith("WARN Pool 'orders'"));
    }

    @Test
    void aLateAbortIsNoSecondFailover() {
        Duration recovery = Duration.ofSeconds(3);
        incidents.failedOver(new Move("old", "new", recovery, 10, 1));
        pass(2, Code.HEALTHY, 0);
        incidents.failedOver(new Move("old", "new", recovery, 10, 2));
        pass(12, Code.HEALTHY, 0);
        incidents.failedOver(new Move("old", "new", recovery, 10, 3));
        pass(12, Code.HEALTHY, 0);
        incidents.failedOver(new Move("new", "old", recovery, 10, 0));
        pass(1, Code.HEALTHY, 0);

        assertThat(incidents.all()).map(each -> each.failover().aborted()).containsExactly(2, 0);
    }

    @Test
    void anIncidentIsToldByItsWorstMoment() {
        pass(new Verdict(Code.UNKNOWN, "Too early.", Verdict.LOOK_AGAIN), 2000);
        pass(new Verdict(Code.STATEMENTS_HANG, "Unseen.", "Look."), 6000);
        Verdict worst = new Verdict(Code.LOCK_CONTENTION, "100% waited.", "Shorten.");
        pass(worst, 9000);
        pass(new Verdict(Code.LOCK_CONTENTION, "63% waited.", "Shorten."), 9500);
        pass(new Verdict(Code.LOCK_CONTENTION, "36% waited.", "Shorten."), 4000);
        pass(new Verdict(Code.DATABASE_SATURATED, "The backlog.", "Buy."), 1500);
        pass(10, Code.HEALTHY, 0);

        assertThat(incidents.all().get(0).verdicts()).containsExactly(worst);
    }

    @Test
    void aSecondOutageIsKeptAndAVerdictThatIsTooEarlyIsNot() {
        pass(new Verdict(Code.UNKNOWN, "Too early.", Verdict.LOOK_AGAIN), 2000);
        assertThat(incidents.all().get(0).verdicts()).isEmpty();

        pass(2, Code.SERVER_FULL, 1000);
        pass(2, Code.CANNOT_CONNECT, 5000);
        pass(2, Code.UNKNOWN, 9000);
        assertThat(incidents.all().get(0).verdicts())
                .map(Verdict::code)
                .containsExactly(Code.CANNOT_CONNECT, Code.SERVER_FULL);
    }

    @Test
    void theLastTwentyAreKept() {
        for (int i = 1; i <= 30; i++) {
            pass(11, Code.HEALTHY, 0);
            timeouts += i;
            pass(1, Code.HEALTHY, 0);
        }

        assertThat(incidents.all())
                .hasSize(Incidents.KEPT)
                .map(Incident::timeouts)
                .startsWith(11L)
                .endsWith(30L);
    }

    @Test
    void anIncidentThatLastsUntilShutdownIsSummedUpInOneLine() {
        pass(3, Code.LEAK, 0);
        incidents.stop();

        assertThat(lines)
                .hasSize(2)
                .last()
                .asString()
                .contains("lasted 2 s", "LEAK: one two")
                .doesNotContain("\n");
    }

    @Test
    void aFindingIsLoggedOnceAndOnlyIfItLasts() {
        Finding passing = new Finding("LIMIT_UNKNOWN", "Unknown.", "Declare it.");
        Finding urgent = new Finding("FLEET_DOES_NOT_FIT", "Too many.", "Run fewer.");
        for (int second = 0; second < 60; second++) {
            log.findings(now.plusSeconds(second), second % 10 < 2 ? List.of(passing) : List.of(urgent));
        }

        assertThat(lines)
                .containsExactly("WARN Pool 'orders' has the finding FLEET_DOES_NOT_FIT: Too many. Run fewer.");
    }

    @Test
    void aSizeIsLoggedOnlyIfItLastsAndAtMostOnceAMinute() {
        for (int second = 0; second < 60; second++) {
            log.size(now.plusSeconds(second), second % 10 < 5 ? 10 : 40, "bursts");
        }
        assertThat(lines).isEmpty();

        for (int second = 60; second < 180; second++) {
            log.size(now.plusSeconds(second), second / 15 % 2 == 0 ? 40 : 10, "waves");
        }
        assertThat(lines).hasSize(2).first().isEqualTo("INFO Pool 'orders' has gone from 10 to 40 connections: waves.");
    }

    private void pass(int seconds, Code code, int waitMillis) {
        for (int i = 0; i < seconds; i++) {
            pass(new Verdict(code, "one\ntwo", "Act."), waitMillis);
        }
    }

    private void pass(Verdict verdict, int waitMillis) {
        now = now.plusSeconds(1);
        incidents.update(new PoolMoment(
                now,
                verdict,
                List.of(),
                List.of(),
                waitMillis > 0 ? 5 : 0,
                Duration.ofMillis(waitMillis),
                timeouts,
                0,
                false,
                null));
    }
}
