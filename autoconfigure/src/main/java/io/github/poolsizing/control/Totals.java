package io.github.poolsizing.control;

/** Sums over some samples. The last three are weighted by time. */
record Totals(
        double seconds,
        double succeeded,
        double ofOtherFlows,
        double held,
        double waking,
        double active,
        double inSql,
        double queueing) {

    static final Totals NONE = new Totals(0, 0, 0, 0, 0, 0, 0, 0);

    Totals plus(Sample sample) {
        double time = sample.seconds();
        return new Totals(
                seconds + time,
                succeeded + sample.gate().succeeded(),
                ofOtherFlows + sample.gate().ofOtherFlows(),
                held + sample.gate().succeeded() * sample.gate().meanHold(),
                waking + sample.gate().waking(),
                active + time * sample.gate().active(),
                inSql + time * sample.gate().inSql(),
                queueing + (sample.waiting() > 0 ? time : 0));
    }

    Totals times(double factor) {
        return new Totals(
                factor * seconds,
                factor * succeeded,
                factor * ofOtherFlows,
                factor * held,
                factor * waking,
                factor * active,
                factor * inSql,
                factor * queueing);
    }

    /** Successful borrows per second. */
    double rate() {
        return succeeded / seconds;
    }

    /** The mean hold in seconds. */
    double hold() {
        return held / succeeded;
    }

    /** How long it takes for this many holds to pass one after another, and for this many borrows to end. */
    double millisFor(int holds, int borrows) {
        return 1000 * Math.max(holds * held, borrows * seconds) / Math.max(1, succeeded);
    }

    double meanOut() {
        return active / seconds;
    }

    double meanInSql() {
        return inSql / seconds;
    }

    boolean queueStood() {
        return queueing > 0.6 * seconds;
    }
}
