package io.github.poolsizing.control;

/**
 * Evidence from queues that are too short for a trial: hold times with the pool full, beside those with room to spare.
 * If a full pool holds no longer, the database was not what callers waited for.
 */
record Bursts(double fullCount, double fullSum, int fullSamples, double freeCount, double freeSum) {

    static final Bursts NONE = new Bursts(0, 0, 0, 0, 0);

    Bursts next(Sample sample) {
        double held = sample.returned() * sample.meanHold();
        if (sample.failed() * 2 > sample.returned() || held == 0) {
            return this;
        }
        if (sample.waiting() > 0 && sample.queued() * 2 > sample.returned()) {
            return new Bursts(fullCount + sample.returned(), fullSum + held, fullSamples + 1, freeCount, freeSum);
        }
        double keep = freeCount > 1000 ? 0.95 : 1; // the calm that counts is the recent one
        return sample.anyoneWaited()
                ? this
                : new Bursts(
                        fullCount, fullSum, fullSamples, freeCount * keep + sample.returned(), freeSum * keep + held);
    }

    boolean conclusive() {
        return fullSamples >= 5 && fullCount >= 50 && freeCount >= 50;
    }

    double slowdown() {
        return (fullSum / fullCount) / (freeSum / freeCount);
    }
}
