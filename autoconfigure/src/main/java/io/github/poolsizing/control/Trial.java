package io.github.poolsizing.control;

import java.util.Optional;

/**
 * One experiment in three equal slots: the present setting, a candidate, and the present one again. That order cancels a
 * steady drift in the load, and the two outer slots show how large the noise is.
 */
final class Trial {

    /** A lone replica waits this long at most for the candidate's connections to open. */
    private static final long LONGEST_OPENING_MILLIS = 1500;

    /**
     * @param change the logarithm of the candidate's throughput over the present one's
     * @param noise an estimate of the variance of {@code change}
     * @param chance the least that this variance can be, given how few borrows were counted
     */
    record Result(Totals present, Totals tried, double change, double noise, double chance) {}

    final Setting candidate;
    final Timetable.Purpose purpose;

    private final long slotMillis;
    private final boolean shared;
    private final double settleSeconds;
    private final Totals[] slots = {Totals.NONE, Totals.NONE, Totals.NONE};
    private long start;
    private long mayWaitMillis;
    private int slot;
    private double slotAge;

    /** A trial that is not {@code shared} with other replicas may stretch while connections open. */
    Trial(Setting candidate, Timetable.Round round, double hold, boolean shared) {
        this.candidate = candidate;
        this.purpose = round.purpose();
        this.start = round.start();
        this.slotMillis = round.slotMillis();
        this.shared = shared;
        this.settleSeconds = Math.min((shared ? 0.05 : 0) + Math.max(0.02, 1.2 * hold), slotMillis / 2000.0);
        this.mayWaitMillis = shared || !more() ? 0 : LONGEST_OPENING_MILLIS;
    }

    boolean more() {
        return purpose == Timetable.Purpose.MORE;
    }

    boolean trying() {
        return slot == 1;
    }

    /** Whether the last sample shows neither the candidate nor its wake. */
    boolean undisturbed() {
        return slot == 0 || (slot == 2 && slotAge > settleSeconds);
    }

    boolean done() {
        return slot > 2;
    }

    void add(Sample sample) {
        if (trying() && sample.opening() && mayWaitMillis > 0 && slots[1].seconds() == 0) {
            long millis = Math.round(1000 * sample.seconds());
            start += millis;
            mayWaitMillis -= millis;
            return;
        }
        long due = Math.floorDiv(sample.aheadMillis() - start, slotMillis);
        // Other replicas may have gone on to the next slot during a slot's last sample.
        if ((slot == 0 || slotAge >= settleSeconds) && !(shared && due > slot)) {
            slots[slot] = slots[slot].plus(sample);
        }
        slotAge += sample.seconds();
        int next = due < slot - 1 ? 3 : (int) Math.min(3, Math.max(slot, due)); // the clock can be set back
        if (next == 1 && slot == 0 && !slots[0].queueStood()) {
            next = 3;
        } else if (next == 1 && clearlyWorse()) {
            next = 2;
        }
        slotAge = next == slot ? slotAge : 0;
        slot = next;
    }

    /** Empty where the queue dried up or work stopped, so that throughput says nothing about the setting. */
    Optional<Result> result() {
        Totals before = slots[0];
        Totals tried = slots[1];
        Totals after = slots[2].queueStood() ? slots[2] : before;
        if (before.succeeded() < 5 || after.succeeded() < 5 || tried.seconds() == 0) {
            return Optional.empty();
        }
        double first = Math.log(before.rate());
        double last = Math.log(after.rate());
        // Where holds outlast the time to settle, the last slot still shows the candidate.
        double present = before.hold() < settleSeconds ? (first + last) / 2 : first;
        double change = Math.max(-0.7, Math.min(Math.log(tried.rate()) - present, mostChange(before, after, tried)));
        if (!tried.queueStood() && change < 0.1) {
            return Optional.empty();
        }
        double chance = Math.pow(2 / before.succeeded(), 2) + 0.3 / before.succeeded();
        return Optional.of(new Result(before, tried, change, 0.75 * Math.pow(first - last, 2), chance));
    }

    /** More borrows of the commonest flow are no gain where the other flows clearly have fewer. */
    private static double mostChange(Totals before, Totals after, Totals tried) {
        double expected = tried.seconds()
                * Math.min(before.ofOtherFlows() / before.seconds(), after.ofOtherFlows() / after.seconds());
        boolean lost = tried.ofOtherFlows() < 0.9 * expected - 2 * Math.sqrt(expected);
        return lost ? Math.log((1 + tried.ofOtherFlows()) / expected) : 1.4;
    }

    /** Callers wait for every moment that a bad candidate stays in force. */
    private boolean clearlyWorse() {
        double expected = slots[0].rate() * slots[1].seconds();
        return slots[1].succeeded() < 0.75 * expected - 2 * Math.sqrt(expected);
    }
}
