package io.github.poolsizing.control;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * When replicas run their trials, by the database's clock.
 *
 * <p>A replica that tries a higher limit on its own gains by taking database time from the others, and a fleet of such
 * replicas escalates. One that tries a lower limit on its own loses. When all move together, each measures the gain of
 * all. So time is cut into rounds of two slots, and twelve rounds make a cycle: six for fewer, a rest, two for more, and
 * another rest. A replica moves only after a question's last round, so that all move at once.
 */
public final class Timetable {

    static final long SHORTEST_SLOT = 300;

    private static final long LONGEST_SLOT = 24_300;
    private static final int ROUNDS = 12;
    private static final int FOR_FEWER = 6;
    private static final int FIRST_FOR_MORE = 9;
    private static final int CYCLES_PER_LIFT = 8;

    /** A replica that wants its next lift this long after the last is in time for the fleet's next chance. */
    public static final Duration BETWEEN_LIFTS = Duration.ofMillis((CYCLES_PER_LIFT - 1) * ROUNDS * 2 * SHORTEST_SLOT);

    /** The time for one trial. {@code left} is how many further rounds its question has. */
    record Round(long start, long slotMillis, boolean more, boolean first, int left) {

        /** The same for all the rounds of one question. */
        long lastStart() {
            return start + 2 * slotMillis * left;
        }

        /** True for every other question of a step that is tried every other cycle. */
        boolean alternate() {
            return Math.floorMod(Math.floorDiv(start, 2 * slotMillis * ROUNDS), 4) >= 2;
        }
    }

    private Timetable() {}

    /** Long enough for four holds to pass, and for twenty borrows to end. */
    static double neededSlot(Totals recent) {
        return Math.max(SHORTEST_SLOT / 2.0, Math.min(recent.millisFor(4, 20), LONGEST_SLOT));
    }

    /**
     * The round that begins about now, if it is for a trial. Slots come in few lengths, so that replicas agree on theirs.
     * A step that is expected to be costly is tried only every other cycle.
     */
    static @Nullable Round beginning(Sample sample, double neededSlot, boolean fewerCostly, boolean moreCostly) {
        long slot = SHORTEST_SLOT;
        while (slot < neededSlot) {
            slot *= 3;
        }
        long number = Math.floorDiv(sample.aheadMillis(), 2 * slot);
        long start = number * 2 * slot;
        int place = Math.floorMod(number, fewerCostly ? 2 * ROUNDS : ROUNDS);
        if (sample.aheadMillis() - start >= slot / 2) {
            return null;
        }
        if (place < FOR_FEWER) {
            return new Round(start, slot, false, place == 0, FOR_FEWER - 1 - place);
        }
        int ofMore = Math.floorMod(number, moreCostly ? 2 * ROUNDS : ROUNDS) - FIRST_FOR_MORE;
        return ofMore == 0 || ofMore == 1 ? new Round(start, slot, true, ofMore == 0, 1 - ofMore) : null;
    }

    /** Whether a slot may end with this sample. Other replicas may then have switched a moment before this one. */
    static boolean endsSlot(Sample sample) {
        return Math.floorMod(sample.aheadMillis(), SHORTEST_SLOT) < 1000 * sample.seconds();
    }

    /** The only time at which replicas lift a suspension, since one that does takes throughput from all the others. */
    static boolean forLifts(Sample sample) {
        long number = Math.floorDiv(sample.aheadMillis(), 2 * SHORTEST_SLOT);
        return Math.floorMod(number, CYCLES_PER_LIFT * ROUNDS) == ROUNDS + FIRST_FOR_MORE;
    }
}
