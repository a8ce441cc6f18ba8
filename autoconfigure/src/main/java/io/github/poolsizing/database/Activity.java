package io.github.poolsizing.database;

/**
 * What the server showed, at one instant, of this replica's connections other than the one that asked.
 *
 * @param running executing a statement, and not waiting for a lock
 * @param waitingForLock waiting for a row, table or advisory lock
 */
public record Activity(int running, int waitingForLock, int idleInTransaction) {}
