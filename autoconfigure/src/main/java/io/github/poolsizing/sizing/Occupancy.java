package io.github.poolsizing.sizing;

/**
 * The connections that a server had at one instant, counted as each of its limits counts them.
 *
 * @param ofService those of all replicas; where they cannot be told apart, all that may be theirs
 */
public record Occupancy(int onServer, int ofRole, int inDatabase, int ofService) {}
