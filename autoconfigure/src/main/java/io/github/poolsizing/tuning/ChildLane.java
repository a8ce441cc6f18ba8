package io.github.poolsizing.tuning;

import io.github.poolsizing.gate.Family;
import io.github.poolsizing.gate.Gate;
import io.github.poolsizing.gate.Limits;
import java.time.Duration;
import java.util.Set;

/**
 * Ends a stall across threads, where parents hold every connection and wait for children who need one. A larger size
 * would not: it admits the parents who queued meanwhile. So the gate is told who the parents are, and once somebody else
 * turns out to wait behind them, it keeps a connection back for such callers.
 */
final class ChildLane {

    private final Gate gate;
    private final Duration remember;
    private Set<Family> parents = Set.of();
    private Duration openFor = Duration.ZERO;

    ChildLane(Gate gate, Duration remember) {
        this.gate = gate;
        this.remember = remember;
    }

    /** {@code stalledParents} is empty except during a stall. */
    void update(Set<Family> stalledParents, Duration elapsed) {
        boolean stalled = !stalledParents.isEmpty();
        if (gate.sawChild() && !parents.isEmpty() && (stalled || !open())) {
            openFor = remember;
        } else if (open()) {
            openFor = openFor.minus(elapsed);
        }
        Set<Family> now = stalled || !open() ? stalledParents : parents;
        if (!now.equals(parents)) {
            parents = now;
            gate.parentsAre(now);
        }
    }

    Limits applyTo(Limits limits) {
        return open() ? limits.withLane() : limits;
    }

    private boolean open() {
        return openFor.compareTo(Duration.ZERO) > 0;
    }
}
