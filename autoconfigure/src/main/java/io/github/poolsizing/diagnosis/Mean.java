package io.github.poolsizing.diagnosis;

/** A weighted mean in which earlier values fade. It is 0 until it has a value. */
final class Mean {

    private double sum;
    private double weight;

    /** {@code keep} is the part of their weight that the earlier values keep. */
    void add(double value, double itsWeight, double keep) {
        sum = sum * keep + value * itsWeight;
        weight = weight * keep + itsWeight;
    }

    double value() {
        return weight == 0 ? 0 : sum / weight;
    }

    double weight() {
        return weight;
    }

    void clear() {
        sum = 0;
        weight = 0;
    }
}
