package io.github.poolsizing.gate;

import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The right to hold one connection, from admission to return. */
public final class Lease {

    final Borrower borrower;

    /** When it was granted. Exact if {@link #timed}, otherwise as of the gate's last reading. */
    final long since;

    final long waited;
    final boolean timed;

    /** Taken for the starter's own query, and so left out of every figure. */
    final boolean own;

    /** Holds this lease until it is returned. */
    final Ledger.Slot slot;

    @Nullable
    Lease outer;

    /** Known only if it queued while parents were known. */
    @Nullable
    Family family;

    boolean beyondLimit;
    boolean failed;
    int number;

    @Nullable
    Throwable stack;

    // Other threads read these three without synchronisation, and only to notice something a moment later.
    @Nullable
    Connection connection;

    private Thread user;
    private int uses;

    Lease(Borrower borrower, Ledger.Slot slot, long since, long waited, boolean timed, boolean own) {
        this.borrower = borrower;
        this.slot = slot;
        this.since = since;
        this.waited = waited;
        this.timed = timed;
        this.own = own;
        this.user = borrower.thread;
    }

    /** Nanoseconds spent in the queue. */
    public long waited() {
        return waited;
    }

    /** Whether it was granted above the limit, so that the pool needs room for one more connection. */
    public boolean beyondLimit() {
        return beyondLimit;
    }

    /** Notes that the calling thread is using the connection. */
    public void touch() {
        uses++;
        Thread current = Thread.currentThread();
        if (user != current) {
            user = current;
            borrower.handsOff = true;
        }
    }

    /** Notes whether the latest statement failed. A borrow that ends on a failure is not counted as throughput. */
    public void failed(boolean failed) {
        this.failed = failed;
    }

    /** The thread that used the connection last. */
    public Thread thread() {
        return user;
    }

    /** A number that changes whenever a statement is made or run. */
    public int uses() {
        return uses;
    }

    /** How many borrows its borrower has made since this one. */
    public int borrowsSince() {
        return borrower.borrows - number;
    }

    /** Where it was borrowed, if the {@link Tracer} took note. */
    public @Nullable Throwable stack() {
        return stack;
    }

    public boolean handedOff() {
        return user != borrower.thread;
    }

    /** Whether its holder waits at the gate for a further connection. Asked under the gate's lock. */
    boolean blocked() {
        return borrower.waiting && !handedOff();
    }

    public boolean returned() {
        return slot.get() != this;
    }

    /** Whether the connection went back to the pool, or broke, without the gate being told. */
    boolean abandoned() {
        Connection lent = connection;
        try {
            return lent != null && lent.isClosed();
        } catch (SQLException e) {
            return true;
        }
    }
}
