package io.github.poolsizing.database;

/**
 * What the server showed, at one instant, of this replica's connections other than the one that asked.
 *
 * @param running executing a statement, and not waiting for a lock
 * @param sleeping those of them that cost the server nothing: they wait for a timer, their client or another server
 * @param waitingForLock waiting for a row, table or advisory lock
 * @param justBefore how many at least ran a statement, on average over the moments before. 0 where that is not shown.
 */
public record Activity(int running, int sleeping, int waitingForLock, int idleInTransaction, double justBefore) {

    public int busy() {
        return running + waitingForLock + idleInTransaction;
    }
}
