package io.github.poolsizing.gate;

import org.jspecify.annotations.Nullable;

/**
 * One thread's dealings with one gate. It refers to nothing that leads back to the gate, so that it cannot keep its own
 * thread-local alive.
 */
final class Borrower {

    final Thread thread = Thread.currentThread();

    /** Whether the thread stands in the queue. Guarded by the gate's lock. */
    boolean waiting;

    /** Whether it has ever passed a connection to another thread, so that what it seems to hold proves nothing. */
    volatile boolean handsOff;

    // The rest belongs to the thread itself.
    @Nullable
    Lease latest;

    int lastSlot;
    int borrows;
    private int unreturned;
    private int deepest;

    /** How many connections the thread holds. Drops the others from its chain, which bounds the chain by the pool. */
    int held() {
        int held = 0;
        Lease inner = null;
        for (Lease lease = latest; lease != null; lease = lease.outer) {
            if (!lease.returned() && !lease.handedOff()) {
                held++;
                inner = lease;
            } else if (inner == null) {
                latest = lease.outer;
            } else {
                inner.outer = lease.outer;
            }
        }
        return held;
    }

    void took(Lease lease, int depth) {
        lease.outer = latest;
        latest = lease;
        lease.number = ++borrows;
        unreturned = depth == 1 ? 1 : unreturned + 1;
        deepest = depth == 1 ? 1 : Math.max(deepest, depth);
    }

    /**
     * Notes a return by the thread itself. Nesting is proven only once the thread has given everything back: until then
     * a leak, or a thread that borrows for others, looks the same.
     *
     * @return the depth that this return proves, or 0
     */
    int gaveBack() {
        return --unreturned == 0 ? deepest : 0;
    }
}
