package io.github.poolsizing.control;

/**
 * How long connections are usually held, and how many are parked: held far beyond that, by a report, a listener, a lock
 * or a leak. Parked connections do no work that could be measured, so they are neither counted nor learned from.
 *
 * @param count recent holds, fading with time like the two sums
 * @param parkedRecord the most that were parked lately
 * @param sinceRecord seconds since that was last exceeded
 * @param sinceOutlier seconds since the first of the latest wave of parked connections came back
 */
record Holds(
        double count,
        double sum,
        double squares,
        int parked,
        double parkedRecord,
        double sinceRecord,
        double sinceOutlier) {

    static final Holds NONE = new Holds(0, 0, 0, 0, 0, Double.MAX_VALUE, Double.MAX_VALUE);

    double mean() {
        return count == 0 ? 0 : sum / count;
    }

    /** The length of the hold that a connection is typically in the middle of, and so how slowly the pool reacts. */
    double weighted() {
        return sum == 0 ? 0 : squares / sum;
    }

    /** The variance of the holds over the square of their mean. */
    double spread() {
        return sum == 0 ? 0 : Math.max(0, weighted() / mean() - 1);
    }

    double parkedAfter() {
        return Math.max(0.5, 5 * weighted());
    }

    /** Whether so many connections are stuck, getting stuck or just coming free that throughput says nothing about the size. */
    boolean stuck(int size) {
        return (parked * 8 > size && sinceRecord < 2) || sinceOutlier < 1 || parked > Relief.most(size);
    }

    Holds next(Sample sample) {
        double seconds = sample.seconds();
        double threshold = parkedAfter();
        int parkedNow = 0;
        for (double age : sample.ages()) {
            parkedNow += age > threshold ? 1 : 0;
        }
        double record = Math.max(parkedNow, parkedRecord - seconds / 30);
        double sinceRecordNow = parkedNow > Math.max(1, Math.ceil(parkedRecord)) ? 0 : sinceRecord + seconds;

        // One wave of very long holds is the end of an incident. Only a second wave makes them the workload.
        double sinceOutlierNow = sinceOutlier + seconds;
        boolean outlier = sample.weightedHold() > threshold;
        if (outlier && sinceOutlierNow > Math.max(10, 2 * sample.weightedHold())) {
            sinceOutlierNow = 0;
        }
        if (sample.meanHold() == 0 || (outlier && sinceOutlierNow < 1)) {
            return new Holds(count, sum, squares, parkedNow, record, sinceRecordNow, sinceOutlierNow);
        }
        // Long enough to take in a few dozen of the typical holds, however few connections there are.
        double memory = Math.max(1, weighted() * (4 + 30.0 / Math.max(1, sample.peak())));
        double fade = Math.exp(-Math.max(seconds, mean() / Math.max(1, sample.peak())) / memory);
        double added = sample.returned() * Math.min(sample.meanHold(), 4 * threshold);
        return new Holds(
                count * fade + sample.returned(),
                sum * fade + added,
                squares * fade + added * Math.min(sample.weightedHold(), 4 * threshold),
                parkedNow,
                record,
                sinceRecordNow,
                sinceOutlierNow);
    }
}
