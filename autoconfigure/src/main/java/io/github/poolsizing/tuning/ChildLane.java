package io.github.poolsizing.tuning;

import io.github.poolsizing.control.Sample;
import io.github.poolsizing.diagnosis.HolderSampler;
import io.github.poolsizing.gate.Family;
import io.github.poolsizing.gate.Gate;
import io.github.poolsizing.gate.Limits;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Ends a stall across threads, where parents hold every connection and wait for children who need one. A larger size
 * would not: it admits the parents who queued meanwhile. So the gate is told who the parents are, and once somebody else
 * turns out to wait behind them, it keeps a connection back for such callers.
 */
final class ChildLane {

    /** Long enough for the lane to have ended a stall, if it can. */
    private static final double STUCK_SECONDS = 0.4;

    /** Older holds are listeners or leaks. */
    private static final double FOR_GOOD_SECONDS = 10;

    private final Gate gate;
    private final Duration remember;
    private Set<Family> parents = Set.of();
    private Duration openFor = Duration.ZERO;
    private Duration stalledFor = Duration.ZERO;
    private boolean wasLocked;
    private boolean inVain;

    ChildLane(Gate gate, Duration remember) {
        this.gate = gate;
        this.remember = remember;
    }

    /** {@code stalledParents} is empty except during a stall. */
    void update(Set<Family> stalledParents, Sample sample, Duration connectionTimeout) {
        Duration elapsed = sample.elapsed();
        boolean stalled = !stalledParents.isEmpty();
        boolean child = gate.sawChild() && !parents.isEmpty();
        boolean childless = stalled && !child && parents.containsAll(stalledParents);
        inVain = childless || (open() && sample.waiting() > 0 && halfAreStuck(sample.ages()));
        if (child && (stalled || !open())) {
            openFor = remember;
        } else if (open()) {
            openFor = openFor.minus(elapsed);
        }
        stalledFor = stalled ? stalledFor.plus(elapsed) : Duration.ZERO;
        wasLocked = open() && (wasLocked || (child && stalledFor.compareTo(connectionTimeout.dividedBy(2)) > 0));

        if (!stalled && (open() || parents.isEmpty())) {
            return;
        }

        // Each look shows one holder, so parents are collected. A stall without a child shows that too many were.
        Set<Family> now = new HashSet<>(stalledParents);
        if (open() && child && parents.size() < HolderSampler.MOST_PARENTS) {
            now.addAll(parents);
        }
        if (!now.equals(parents)) {
            parents = Set.copyOf(now);
            gate.parentsAre(parents);
        }
    }

    /** Whether knowing the parents does not help: only their like queue, or the others pass and the holders stay. */
    boolean inVain() {
        return inVain;
    }

    /** A slow call beside a scheduled job looks the same, which is no reason to halve a small pool. */
    Limits applyTo(Limits limits) {
        return open() && (wasLocked || limits.laneIsCheap()) ? limits.withLane() : limits;
    }

    private static boolean halfAreStuck(List<Double> ages) {
        List<Double> recent =
                ages.stream().filter(age -> age < FOR_GOOD_SECONDS).toList();
        long stuck = recent.stream().filter(age -> age > STUCK_SECONDS).count();
        return stuck > 0 && 2 * stuck >= recent.size();
    }

    private boolean open() {
        return openFor.compareTo(Duration.ZERO) > 0;
    }
}
