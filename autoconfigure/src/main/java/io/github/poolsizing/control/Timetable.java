package io.github.poolsizing.control;

import java.util.Optional;

/**
 * When a fleet runs its trials.
 *
 * <p>A replica that tries a larger size on its own gains by taking database time from the others, and a fleet of such
 * replicas escalates. When all move together, each measures the gain of all. They agree without a message, by this
 * timetable on the database's clock: of every 64 s, the first 48 hold a quick trial every 6 s, and the last 16 one slow
 * trial for long holds. Replicas differ a little in the slot that they need, so each also takes part in trials that it
 * has no use for but a sibling may.
 */
final class Timetable {

    static final long QUICK_SLOT = 500;

    private static final long SLOW_SLOT = 4_000;
    private static final long PERIOD = 64_000;
    private static final long QUICK_EVERY = 6_000;
    private static final long SLOW_AT = PERIOD - 4 * SLOW_SLOT;

    /** What a trial's result is good for. */
    enum Use {
        /** All replicas ran it, or this is the only one. */
        EVIDENCE,
        /** This replica ran it on its own, which flatters growth. */
        HINT,
        /** It was run for the siblings' sake. */
        NONE
    }

    /** A trial to run, from {@code start} on the shared clock. */
    record Turn(long start, long slotMillis, Use use) {}

    private Timetable() {}

    /** The fleet's trial that begins about now, for a replica that needs slots of this length. */
    static Optional<Turn> fleetTurn(Sample sample, double neededMillis) {
        long now = sample.aheadMillis();
        long inPeriod = Math.floorMod(now, PERIOD);
        boolean slow = inPeriod >= SLOW_AT;
        long late = slow ? inPeriod - SLOW_AT : inPeriod % QUICK_EVERY;
        long slot = slow ? SLOW_SLOT : QUICK_SLOT;
        boolean takesPart = slow ? neededMillis > QUICK_SLOT / 3.0 : neededMillis < QUICK_SLOT * 3.0;
        boolean useful =
                slow ? neededMillis > QUICK_SLOT && neededMillis < SLOW_SLOT * 3.0 : neededMillis <= QUICK_SLOT;
        return takesPart && late < slot / 2
                ? Optional.of(new Turn(now - late, slot, useful ? Use.EVIDENCE : Use.NONE))
                : Optional.empty();
    }
}
