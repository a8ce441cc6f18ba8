package io.github.poolsizing.control;

/**
 * Compares the baseline with a formula above it, just after the limit has been cut from the one to the other. The cut
 * comes first, since what a plain pool does needs no proof, and a trial would keep a convoy on a lock long for seconds.
 */
final class Probation {

    private static final double LEAST_MILLIS = 1500;

    private final RecentLoad load;
    private Totals atFormula;
    private double secondsLeft;

    /** A fleet gets twice as long, because it acts only on a fall that lasts. */
    Probation(RecentLoad load, Bounds bounds) {
        this.load = load;
        this.atFormula = load.totals();
        this.secondsLeft = (bounds.alone() ? 1 : 2) * Math.max(LEAST_MILLIS, atFormula.millisFor(8, 80)) / 1000;
    }

    /** Whether a queue stands while the formula lets more into SQL than the baseline would, and not for want of logins. */
    static boolean due(RecentLoad load, Bounds bounds, Sample sample) {
        boolean filling = sample.open() < bounds.formula() && (sample.opening() || load.growing());
        return bounds.formula() > bounds.baseline()
                && !filling
                && load.telling()
                && load.totals().meanInSql() > bounds.baseline();
    }

    /** Those whom the formula let in still count for it, since a burst shows its pace only when most of it has ended. */
    void add(Sample sample, Bounds bounds) {
        secondsLeft -= sample.seconds();
        if (sample.gate().inSql() > bounds.baseline() && load.totals().rate() > atFormula.rate()) {
            atFormula = load.totals();
        }
    }

    /** Afterwards a change of throughput is the load's doing. */
    boolean running() {
        return secondsLeft > 0;
    }

    Totals atFormula() {
        return atFormula;
    }

    /** Whether throughput has risen by more than fewer in SQL can explain. The formula was then measured in a stall. */
    boolean stallEnded(Bounds bounds) {
        double most = (double) bounds.formula() / bounds.baseline();
        return running() && load.exceeds(load.totals().rate(), atFormula.rate(), most);
    }
}
