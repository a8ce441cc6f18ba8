package io.github.poolsizing.control;

import io.github.poolsizing.sizing.Amount;
import java.time.Duration;

/**
 * The room that the controller has.
 *
 * @param floor never above the ceiling
 * @param start the formula's size, never above the ceiling
 * @param alone whether this is known to be the only replica
 */
public record Bounds(int floor, int ceiling, int start, boolean alone, Duration peakWindow, Amount peakHeadroom) {

    int clamp(int size) {
        return Math.max(floor, Math.min(size, ceiling));
    }
}
