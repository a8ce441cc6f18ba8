package io.github.poolsizing.control;

/**
 * The room in which the size and the limit move. Nothing in it lies above the ceiling.
 *
 * @param start the size that the formula leads to
 * @param formula how many the database is expected to keep up with
 * @param baseline what the application would have had without the starter
 * @param alone whether this is known to be the only replica at work
 */
record Bounds(int floor, int ceiling, int start, int formula, int baseline, boolean alone) {

    int clamp(int size) {
        return Math.max(floor, Math.min(size, ceiling));
    }
}
