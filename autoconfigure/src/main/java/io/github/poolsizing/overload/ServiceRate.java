package io.github.poolsizing.overload;

import io.github.poolsizing.gate.FlowReading;

/** How fast a flow's queue is served, and whether that can be relied on. Times are in seconds. */
final class ServiceRate {

    private static final double MEMORY = 3;
    private static final double SHORTEST_STALL = 1;

    private final Trend lastSecond = new Trend(1);
    private long total;

    // While callers waited.
    private double turns;
    private double waitedFor;

    private double lastTurn;
    private double stallEnded = Double.NEGATIVE_INFINITY;

    /** Long holds that began together end together, so a gap of about one hold is no stall. */
    private double longestGap = SHORTEST_STALL;

    void add(double now, double seconds, long newTurns, FlowReading flow) {
        total += newTurns;
        lastSecond.add(now, total);
        if (flow.waiting() > 0 && seconds <= RequestThreads.LONGEST_STEP) {
            double kept = Math.exp(-seconds / MEMORY);
            turns = kept * turns + newTurns;
            waitedFor = kept * waitedFor + seconds;
        }
        if (newTurns > 0) {
            stallEnded = now - lastTurn > longestGap ? now : stallEnded;
            lastTurn = now;
            longestGap = Math.max(SHORTEST_STALL, 1.5 * flow.held() / Math.max(1, perSecond()));
        }
    }

    /** The average remembers a stall for some time, so the last second counts where it was better. */
    double perSecond() {
        return Math.max((double) lastSecond.change(), waitedFor == 0 ? 0 : turns / waitedFor);
    }

    /** False in a stall, and for the first second after one. */
    boolean steady(double now) {
        return total > 0 && now - lastTurn <= longestGap && now - stallEnded >= 1;
    }
}
