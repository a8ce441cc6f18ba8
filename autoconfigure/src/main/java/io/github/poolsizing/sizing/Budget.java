package io.github.poolsizing.sizing;

/**
 * The steps from a server's limit to a {@link Ceiling}, as numbers.
 *
 * @param connections what all replicas of this service may open together
 * @param peakReplicas how many share them during a rollout
 */
public record Budget(int usable, int reserve, long connections, long peakReplicas) {}
