package io.github.poolsizing.gate;

/**
 * Callers who share only part of the pool, so that later ones get past them.
 *
 * @param arrivedBefore by {@link System#nanoTime}
 * @param connections how many they may hold together
 */
public record Backlog(long arrivedBefore, int connections) {

    boolean includes(long arrived) {
        return arrived - arrivedBefore < 0;
    }
}
