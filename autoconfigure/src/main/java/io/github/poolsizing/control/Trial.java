package io.github.poolsizing.control;

import java.util.Optional;

/**
 * One slot with a candidate, and then one with the present setting again. The candidate is compared with the load on both
 * its sides. That cancels a steady drift, and the difference between the two sides shows how large the noise is.
 */
final class Trial {

    /** A lone replica waits this long at most for the candidate's connections to open. */
    private static final long LONGEST_OPENING_MILLIS = 1500;

    /** A step up that gains this much needs no second opinion, where slots are long. */
    private static final double EVIDENT = 1.3;

    private static final long LONG_SLOT_MILLIS = 600;

    /**
     * @param change the logarithm of the candidate's throughput over the present one's
     * @param noise an estimate of the variance of {@code change}
     * @param chance the least that this variance can be, given how few borrows were counted
     * @param evident whether the trial ended early because the gain was beyond doubt
     */
    record Result(Totals present, Totals tried, double change, double noise, double chance, boolean evident) {}

    final Question question;
    final Timetable.Round round;

    private final Totals before;
    private final double settleSeconds;
    private Totals sinceStart = Totals.NONE;
    private Totals tried = Totals.NONE;
    private Totals after = Totals.NONE;
    private long openingMillis;
    private double slotAge;
    private boolean trying = true;
    private boolean done;

    Trial(Question question, Timetable.Round round, Totals before) {
        this.question = question;
        this.round = round;
        this.before = before;
        this.settleSeconds = Math.min(Math.max(0.02, 1.2 * before.hold()), 0.45 * round.slotMillis() / 1000);
    }

    boolean trying() {
        return trying;
    }

    /** Whether the next sample will show the candidate or its wake. */
    boolean disturbs() {
        return trying || slotAge < settleSeconds;
    }

    boolean done() {
        return done;
    }

    void add(Sample sample) {
        sinceStart = trying ? sinceStart.plus(sample) : sinceStart;
        if (evident()) {
            done = true;
        } else if (waitsForConnections(sample)) {
            openingMillis += Math.round(1000 * sample.seconds());
        } else {
            measure(sample);
        }
    }

    /** Empty where the queue dried up or work stopped, so that throughput says nothing about the setting. */
    Optional<Result> result() {
        Totals candidate = evident() ? sinceStart : tried;
        Totals later = after.queueStood() && after.succeeded() >= RecentLoad.LEAST_BORROWS ? after : before;
        if (candidate.succeeded() + after.succeeded() == 0 || candidate.seconds() == 0) {
            return Optional.empty();
        }
        double first = Math.log(before.rate());
        double last = Math.log(later.rate());
        // Where holds outlast the time to settle, the last slot still shows the candidate.
        double present = before.hold() < settleSeconds ? (first + last) / 2 : first;
        double change = Math.max(-0.7, Math.min(Math.log(candidate.rate()) - present, mostChange(candidate, later)));
        // A queue that has gone for good leaves no second opinion, and only a step up may have been the cause.
        if (!after.queueStood() && (!question.more || (!candidate.queueStood() && change < 0.1))) {
            return Optional.empty();
        }
        double counted = Math.min(before.succeeded(), before.rate() * candidate.seconds());
        double chance = Math.pow(2 / counted, 2) + 0.15 / counted;
        return Optional.of(new Result(before, candidate, change, 0.75 * Math.pow(first - last, 2), chance, evident()));
    }

    /** A lone replica's step up may start late and end early. */
    private boolean mayLeaveTiming() {
        return question.alone && question.more;
    }

    private boolean waitsForConnections(Sample sample) {
        return mayLeaveTiming()
                && trying
                && sample.opening()
                && tried.seconds() == 0
                && openingMillis < LONGEST_OPENING_MILLIS;
    }

    private void measure(Sample sample) {
        if (slotAge >= settleSeconds && (question.alone || !Timetable.endsSlot(sample))) {
            tried = trying ? tried.plus(sample) : tried;
            after = trying ? after : after.plus(sample);
        }
        slotAge += sample.seconds();
        long slot = Math.floorDiv(sample.aheadMillis() - round.start() - openingMillis, round.slotMillis());
        if (trying && (slot > 0 || clearlyWorse())) {
            trying = false;
            slotAge = 0;
        }
        done = slot > 1 || slot < -1; // the clock can be set back
    }

    /** More borrows of the commonest flow are no gain where the other flows clearly have fewer. */
    private double mostChange(Totals candidate, Totals later) {
        double expected = candidate.seconds()
                * Math.min(before.ofOtherFlows() / before.seconds(), later.ofOtherFlows() / later.seconds());
        boolean lost = candidate.ofOtherFlows() < 0.9 * expected - 2 * Math.sqrt(expected);
        return lost ? Math.log((1 + candidate.ofOtherFlows()) / expected) : 1.4;
    }

    /** Callers wait for every moment that a bad candidate stays in force. */
    private boolean clearlyWorse() {
        double expected = before.rate() * tried.seconds();
        return tried.succeeded() < 0.75 * expected - 2 * Math.sqrt(expected);
    }

    /**
     * Where slots are long, callers also wait for every moment that a good candidate is held back. Just after holds have
     * grown, few have ended, so the rate that their length implies counts too.
     */
    private boolean evident() {
        double expected = Math.max(before.rate(), before.meanOut() / before.hold()) * sinceStart.seconds();
        return mayLeaveTiming()
                && round.slotMillis() > LONG_SLOT_MILLIS
                && sinceStart.seconds() > before.hold()
                && sinceStart.succeeded() > EVIDENT * expected + 2 * Math.sqrt(expected);
    }
}
