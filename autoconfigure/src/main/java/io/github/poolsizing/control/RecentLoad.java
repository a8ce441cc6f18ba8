package io.github.poolsizing.control;

import org.jspecify.annotations.Nullable;

/** How a pool has lately done while callers queued, apart from trials and other disturbances. */
final class RecentLoad {

    /** Fewer say nothing about throughput. */
    static final int LEAST_BORROWS = 5;

    /** The shortest time over which a load is taken to be steady. */
    private static final double STEADY_SECONDS = 0.15;

    /** Well above what it takes to wake a thread on an idle core, in seconds. */
    private static final double SLOW_WAKING = 0.00025;

    /** In seconds. */
    private static final double LONGEST_LOGIN = 3;

    private Totals totals = Totals.NONE;
    private double smoothedSlot = Timetable.SHORTEST_SLOT / 2.0;
    private double queueing;
    private double queueSeconds;
    private double sinceGrowth;
    private int open;
    private boolean opening;
    private double loginSeconds;
    private boolean heldUp;

    // Since the queue has stood, the limit has moved or a trial has lost much. So no burst or backlog looks like
    // growth.
    private int callersAtFirst;
    private int callers;
    private long served;

    /** Seconds for which samples still show the setting before the last move, or the cost of closing connections. */
    private double settling;

    /** {@code inTrial} is whether the sample shows a trial's candidate or its wake. */
    void add(Sample sample, boolean inTrial) {
        boolean queue = sample.waiting() > 0;
        queueing += ((queue ? 1 : 0) - queueing) * Math.min(1, sample.seconds() / 0.2);
        queueSeconds = queueing > 0.6 ? queueSeconds + sample.seconds() : 0;
        heldUp &= queue;
        callers = sample.waiting() + sample.gate().active();
        callersAtFirst = queueSeconds > 0 ? callersAtFirst : callers;
        served = queueSeconds > 0 ? served + sample.gate().returned() : 0;
        settling = Math.max(settling - sample.seconds(), sample.open() < open ? 0.1 : -1);
        sinceGrowth = sample.open() > open ? 0 : sinceGrowth + sample.seconds();
        if (sample.open() > open && !inTrial) {
            totals = totals.times(0.3); // what went before was measured on a smaller pool
        }
        opening = sample.opening();
        loginSeconds = opening && sample.open() <= open ? loginSeconds + sample.seconds() : 0;
        open = sample.open();
        if (leapt(sample, inTrial ? 10 : 2)) {
            totals = Totals.NONE;
        } else if (queue && settling < -sample.seconds() && !inTrial) {
            // It fades with time, but never faster than borrows end, so it always holds a few dozen.
            double fade = Math.min(sample.seconds() / 0.4, sample.gate().succeeded() / 40.0);
            totals = totals.times(Math.exp(-fade)).plus(sample);
            double needed = Timetable.neededSlot(totals);
            smoothedSlot *= Math.pow(needed / smoothedSlot, sample.seconds() / 5);
            smoothedSlot = Math.max(smoothedSlot, needed / 1.6); // a slot that is far too short gives false results
        }
    }

    /**
     * Whether borrows end this many times as fast as lately, beyond what all holders finishing together explains. A stall
     * has then ended, which would take seconds to fade.
     */
    private boolean leapt(Sample sample, int times) {
        return sample.gate().succeeded() > times * totals.rate() * sample.seconds() + 2 * totals.meanOut() + 5;
    }

    /** The last half second or so with a queue. */
    Totals totals() {
        return totals;
    }

    void startFrom(Totals known) {
        totals = known;
        countCallersAnew();
    }

    private void countCallersAnew() {
        callersAtFirst = callers;
        served = 0;
    }

    void ignoreFor(double seconds) {
        settling = seconds;
    }

    void markHeldUp() {
        heldUp = true;
        countCallersAnew();
    }

    /** Whether the present queue was there under a suspension that has ended, or under a trial that lost much. */
    boolean heldUp() {
        return heldUp;
    }

    /** How long a queue has stood, or 0. */
    double queueSeconds() {
        return queueSeconds;
    }

    /** Whether callers come a quarter faster than they are served, beyond a few that chance explains. */
    boolean outrun() {
        return callers - callersAtFirst > served / 4 + 8;
    }

    /** Whether a queue stands, and enough is known to compare a trial with. */
    boolean telling() {
        return queueSeconds > STEADY_SECONDS
                && totals.seconds() > STEADY_SECONDS / 2
                && totals.succeeded() >= LEAST_BORROWS;
    }

    /** Whether a connection has just opened, so that throughput may still be rising. */
    boolean growing() {
        return sinceGrowth < STEADY_SECONDS;
    }

    /** Whether a connection is about to open. A pool whose logins fail keeps trying, and must not be waited for. */
    boolean opening() {
        return opening && loginSeconds < LONGEST_LOGIN;
    }

    /** Whether callers who are given their turn spend a twentieth of it waiting for a core. */
    boolean waitsForCores() {
        return totals.waking() > Math.max(totals.held() / 20, SLOW_WAKING * totals.succeeded());
    }

    /** The slot that a trial needs, smoothed over seconds so that replicas with one workload choose one length. */
    double smoothedSlot() {
        return smoothedSlot;
    }

    /** Whether throughput or hold time has changed by this factor, either way. */
    boolean differsFrom(@Nullable Totals earlier, double factor) {
        return slowerThan(earlier, factor) || (earlier != null && slower(earlier, totals, factor));
    }

    boolean slowerThan(@Nullable Totals earlier, double factor) {
        return earlier != null && slower(totals, earlier, factor);
    }

    private boolean slower(Totals one, Totals other, double factor) {
        return exceeds(other.rate(), one.rate(), factor) || exceeds(one.hold(), other.hold(), factor);
    }

    /** True if the first is above the second by this factor, and by more than the count of recent borrows explains. */
    boolean exceeds(double larger, double smaller, double factor) {
        return larger > smaller * (factor + 2 / Math.sqrt(totals.succeeded()));
    }
}
