package io.github.poolsizing.control;

import java.time.Duration;
import java.util.List;

/**
 * What a pool did over one short interval.
 *
 * @param clockMillis the end of the interval, on the clock that all replicas share
 * @param ages seconds for which each connection that is out has been held
 * @param waiting callers waiting at the end of the interval
 * @param queued callers that had to wait during it
 * @param peak the most connections out at once
 * @param open connections that the pool has open
 * @param returned connections given back
 * @param failed those of them whose last statement failed
 * @param meanHold seconds for which they were held on average
 * @param weightedHold the same with each hold weighted by its length
 */
public record Sample(
        long clockMillis,
        Duration elapsed,
        List<Double> ages,
        int waiting,
        long queued,
        int peak,
        int open,
        long returned,
        long failed,
        double meanHold,
        double weightedHold) {

    double seconds() {
        return elapsed.toNanos() / 1e9;
    }

    /** Half a sample ahead, so that what is due at some time happens at the sample nearest to it. */
    long aheadMillis() {
        return clockMillis + elapsed.toMillis() / 2;
    }

    int active() {
        return ages.size();
    }

    long succeeded() {
        return returned - failed;
    }

    boolean anyoneWaited() {
        return queued > 0 || waiting > 0;
    }
}
