package io.github.poolsizing.history;

import io.github.poolsizing.control.Decision;
import io.github.poolsizing.control.DecisionHistory;
import io.github.poolsizing.diagnosis.Holder;
import io.github.poolsizing.diagnosis.Verdict;
import io.github.poolsizing.failover.Move;
import io.github.poolsizing.statements.TopStatement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A pool's last {@value #KEPT} incidents. One begins with a timeout, a refusal, a long wait, a failover or a verdict of an outage,
 * and ends when there has been none of these for a while. For one thread at a time.
 */
public final class Incidents {

    static final int KEPT = 20;

    private static final Duration LONG_WAIT = Duration.ofSeconds(1);
    private static final Duration QUIET = Duration.ofSeconds(10);

    /** A pool grows for some seconds before anybody has waited long. */
    private static final Duration LEAD = Duration.ofSeconds(10);

    private static final int HOLDERS = 3;
    private static final int DECISIONS = 5;

    private final PoolLog log;
    private final Supplier<List<DecisionHistory.Entry>> decisions;
    private final Deque<Incident> ended = new ArrayDeque<>();
    private @Nullable Ongoing ongoing;
    private @Nullable Move move;
    private @Nullable Move news;
    private long timeouts;
    private long refusals;

    public Incidents(PoolLog log, Supplier<List<DecisionHistory.Entry>> decisions) {
        this.log = log;
        this.decisions = decisions;
    }

    /** The next update records it, unless it has been told before, or its incident is over. */
    public void failedOver(Move latest) {
        boolean current = news != null || (ongoing != null && ongoing.failover != null);
        boolean told = move != null && (current ? latest.equals(move) : latest.sameFailover(move));
        news = told ? news : latest;
        move = latest;
    }

    public void update(PoolMoment now) {
        long timedOut = now.timeouts() - timeouts;
        long refused = now.refusals() - refusals;
        timeouts = now.timeouts();
        refusals = now.refusals();
        boolean trouble = timedOut + refused > 0
                || news != null
                || now.longestWait().compareTo(LONG_WAIT) >= 0
                || now.verdict().code().outage();
        Ongoing incident = ongoing;
        if (incident == null && trouble) {
            incident = new Ongoing(now.time().minus(news != null ? news.recovery() : now.longestWait()));
            ongoing = incident;
            incident.add(now, true, timedOut, refused);
            log.warn("has an incident. " + incident.until(null).summary());
        } else if (incident != null) {
            Verdict verdict = now.verdict();
            if (verdict.code().outage() && !incident.worst.hasSeen(verdict.code())) {
                log.warn("is in an outage. " + verdict.code() + ": " + verdict.message() + " " + verdict.action());
            }
            incident.add(now, trouble, timedOut, refused);
            if (Duration.between(incident.lastTrouble, now.time()).abs().compareTo(QUIET) >= 0) {
                end("has come through an incident. ");
            }
        }
    }

    /** No more updates may come, and the instance may be about to go. */
    public void stop() {
        end("is no longer watched, during or just after an incident. ");
    }

    /** Oldest first. The last may still go on. */
    public List<Incident> all() {
        List<Incident> all = new ArrayList<>(ended);
        if (ongoing != null) {
            all.add(ongoing.until(null));
        }
        return List.copyOf(all.subList(Math.max(0, all.size() - KEPT), all.size()));
    }

    private void end(String how) {
        if (ongoing == null) {
            return;
        }
        Incident incident = ongoing.until(ongoing.lastTrouble);
        ongoing = null;
        if (ended.size() == KEPT) {
            ended.removeFirst();
        }
        ended.addLast(incident);
        log.warn(how + incident.summary());
    }

    private final class Ongoing {

        final Instant start;
        final WorstMoment worst = new WorstMoment();
        Instant lastTrouble;
        Duration worstWait = Duration.ZERO;
        List<Holder> holders = List.of();
        List<TopStatement> statements = List.of();
        int mostWaiting;
        long timedOut;
        long refused;
        boolean observing;

        @Nullable
        String advice;

        @Nullable
        Move failover;

        Ongoing(Instant start) {
            this.start = start;
            this.lastTrouble = start;
        }

        void add(PoolMoment now, boolean trouble, long newTimeouts, long newRefusals) {
            advice = now.threadAdvice() != null ? now.threadAdvice() : advice;
            failover = news != null ? news : failover;
            news = null;
            if (!trouble && now.waiting() == 0) {
                return;
            }
            boolean isWorst = worst.add(now);
            if (!now.holders().isEmpty() && (holders.isEmpty() || isWorst)) {
                holders = now.holders().stream().limit(HOLDERS).toList();
            }
            if (!now.statements().isEmpty() && (statements.isEmpty() || isWorst)) {
                statements = now.statements().stream().limit(HOLDERS).toList();
            }
            lastTrouble = trouble ? now.time() : lastTrouble;
            worstWait = now.longestWait().compareTo(worstWait) > 0 ? now.longestWait() : worstWait;
            mostWaiting = Math.max(mostWaiting, now.waiting());
            timedOut += newTimeouts;
            refused += newRefusals;
            observing = now.observing();
        }

        Incident until(@Nullable Instant end) {
            return new Incident(
                    start,
                    end,
                    worst.verdicts(),
                    worstWait,
                    mostWaiting,
                    timedOut,
                    refused,
                    holders,
                    statements,
                    actions(),
                    advice,
                    failover);
        }

        private List<String> actions() {
            List<Decision> during = decisions.get().stream()
                    .filter(entry -> entry.time().isAfter(start.minus(LEAD)))
                    .map(DecisionHistory.Entry::decision)
                    .toList();
            List<String> actions = new ArrayList<>();
            for (Decision each : during.subList(Math.max(0, during.size() - DECISIONS), during.size())) {
                actions.add("The starter moved the " + (each.ofLimit() ? "limit" : "size") + " from " + each.from()
                        + " to " + each.to() + ": " + each.reason() + ".");
            }
            if (failover != null) {
                actions.add(failover.sentence());
            }
            if (refused > 0) {
                actions.add("The starter refused " + refused + " requests early, to keep the service up.");
            }
            if (actions.isEmpty()) {
                actions.add(observing ? "The starter only observed, in advise mode." : "The starter changed nothing.");
            }
            return List.copyOf(actions);
        }
    }
}
