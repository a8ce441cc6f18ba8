package io.github.poolsizing.events;

import io.github.poolsizing.api.PoolEvent;
import io.github.poolsizing.api.PoolIncident;
import io.github.poolsizing.api.PoolSnapshot;
import io.github.poolsizing.diagnosis.Verdict;
import io.github.poolsizing.failover.Move;
import io.github.poolsizing.history.Incident;
import io.github.poolsizing.history.LastingSize;
import io.github.poolsizing.tuning.PoolStatus;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Finds the events between one pool's status and the one that it saw before. For one thread at a time. */
final class Changes {

    private final LastingSize size = new LastingSize();
    private Verdict.Code verdict = Verdict.Code.WARMING_UP;
    private List<Incident> incidents = List.of();

    /** The snapshot is made only if there is an event. */
    List<PoolEvent> update(Instant now, PoolStatus status, Supplier<PoolSnapshot> snapshot) {
        List<PoolEvent> events = new ArrayList<>();
        if (status.verdict().code() != verdict) {
            events.add(new PoolEvent.VerdictChanged(snapshot.get(), verdict.name()));
            verdict = status.verdict().code();
        }
        for (Incident incident : status.incidents()) {
            events.addAll(eventsOf(incident, snapshot));
        }
        incidents = status.incidents();
        // The first sizes are guesses from before the database has answered.
        if (verdict != Verdict.Code.WARMING_UP) {
            size.update(now, status.size())
                    .ifPresent(before ->
                            events.add(new PoolEvent.SizeChanged(snapshot.get(), before, status.reasonForSize())));
        }
        return events;
    }

    private List<PoolEvent> eventsOf(Incident incident, Supplier<PoolSnapshot> snapshot) {
        Optional<Incident> before = incidents.stream()
                .filter(known -> known.start().equals(incident.start()))
                .findFirst();
        List<PoolEvent> events = new ArrayList<>();
        if (before.isEmpty()) {
            events.add(new PoolEvent.IncidentStarted(snapshot.get(), copy(incident)));
        }
        Move move = incident.failover();
        if (move != null
                && before.map(Incident::failover).filter(move::sameFailover).isEmpty()) {
            events.add(new PoolEvent.FailedOver(snapshot.get(), move.from(), move.to(), move.recovery()));
        }
        if (incident.end() != null && before.map(Incident::end).isEmpty()) {
            events.add(new PoolEvent.IncidentEnded(snapshot.get(), copy(incident)));
        }
        return events;
    }

    private static PoolIncident copy(Incident incident) {
        return new PoolIncident(
                incident.start(),
                incident.end(),
                incident.verdicts().stream().map(each -> each.code().name()).toList(),
                incident.worstWait(),
                incident.timeouts(),
                incident.refusals(),
                incident.summary());
    }
}
