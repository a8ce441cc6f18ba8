package io.github.poolsizing.sizing;

import java.util.Set;

/**
 * Something that an operator should know about a pool, and what to do about it.
 *
 * @param urgent whether it can cause an outage
 */
public record Finding(String code, String message, String action, boolean urgent) {

    private static final Set<String> URGENT = Set.of(
            "FLEET_DOES_NOT_FIT",
            "FIXED_SIZE_OVER_LIMIT",
            "FLOOR_ABOVE_CEILING",
            "LIFETIME_ABOVE_IDLE_TIMEOUT",
            "HELD_AFTER_REQUEST",
            "WOULD_REFUSE",
            "TUNER_FAILED");

    /** Urgent or not by its code. */
    public Finding(String code, String message, String action) {
        this(code, message, action, URGENT.contains(code));
    }
}
