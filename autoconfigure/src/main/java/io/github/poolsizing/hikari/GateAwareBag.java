package io.github.poolsizing.hikari;

import static com.zaxxer.hikari.util.ConcurrentBag.IConcurrentBagEntry.STATE_IN_USE;
import static com.zaxxer.hikari.util.ConcurrentBag.IConcurrentBagEntry.STATE_NOT_IN_USE;

import com.zaxxer.hikari.pool.HikariPool;
import com.zaxxer.hikari.util.ConcurrentBag;
import com.zaxxer.hikari.util.ConcurrentBag.IConcurrentBagEntry;
import java.lang.invoke.VarHandle;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TransferQueue;
import java.util.function.IntSupplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Replaces HikariCP's bag of connections by one that shares all of its state. While callers wait at the gate, it
 * differs in three ways.
 *
 * <ul>
 *   <li>They are in its count of waiting threads, which feeds the MXBean, the meters and the log. The MXBean cannot be
 *       wrapped: it is the final class {@link HikariPool}, to which Boot and applications cast it. HikariCP acts on the
 *       count only to open connections, within its maximum.
 *   <li>It lends the oldest idle connection. HikariCP prefers the one that the thread had last, so many threads use all
 *       that are open in turn, and a server runs faster on a few sessions than on many.
 *   <li>It cuts short the 30 ms for which HikariCP pauses after opening a connection. The pause keeps a plain pool from
 *       opening more than its waiters need, and here the gate says how many that are.
 * </ul>
 *
 * <p>It also asks for the next connection after each, while callers wait inside. HikariCP drops such requests beyond the
 * maximum that it started with, and makes none for those who were waiting before it had room.
 *
 * <p>Where callers wait inside, the starter's own borrow gets the next connection that comes back. HikariCP lets newcomers
 * overtake its waiters, so a turn in its queue can take many seconds.
 */
final class GateAwareBag {

    private static final String BAG = "connectionBag";
    private static final long RECHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
    private static final Log HIKARI_LOG = LogFactory.getLog(HikariPool.class);

    private final IntSupplier atGate;
    private final TransferQueue<IConcurrentBagEntry> toStarter = new LinkedTransferQueue<>();
    private volatile @Nullable ConcurrentBag<?> original;
    private volatile @Nullable Thread starter;

    GateAwareBag(IntSupplier atGate) {
        this.atGate = atGate;
    }

    /** Call once. Returns whether it worked. */
    boolean installIn(HikariPool pool) {
        return PrivateFields.attempt("replace the bag of " + pool, () -> {
            var bag = (ConcurrentBag<?>) Objects.requireNonNull(PrivateFields.get(HikariPool.class, BAG, pool));
            Replacement replacement = new Replacement(pool);
            PrivateFields.share(bag, replacement, Object.class);
            original = bag;
            VarHandle.releaseFence(); // borrowers read the pool's field without a lock
            PrivateFields.set(HikariPool.class, BAG, pool, replacement);
        });
    }

    /** The threads that have passed the gate and wait for a connection. */
    int waitingInside(HikariPool pool) {
        ConcurrentBag<?> bag = original;
        int inQueue = bag == null ? pool.getThreadsAwaitingConnection() : bag.getWaitingThreadCount();
        return inQueue + toStarter.getWaitingConsumerCount();
    }

    /** Borrows for the starter's own query, or to close a connection. For one thread at a time. */
    Connection borrowOwn(HikariPool pool, Duration timeout) throws SQLException {
        starter = Thread.currentThread();
        try {
            return pool.getConnection(timeout.toMillis());
        } finally {
            starter = null;
        }
    }

    boolean borrowingOwn() {
        return starter != null;
    }

    private final class Replacement extends ConcurrentBag<IConcurrentBagEntry> {

        private final HikariPool pool;

        Replacement(HikariPool pool) {
            super(pool);
            this.pool = pool;
        }

        @Override
        public int getWaitingThreadCount() {
            return super.getWaitingThreadCount() + atGate.getAsInt();
        }

        /**
         * The caller is HikariCP's own thread, whose executor clears the interrupt after the task. Only debug messages lie
         * between, and an interrupt could close their file.
         */
        @Override
        public void add(IConcurrentBagEntry entry) {
            super.add(entry);
            pool.addBagItem(super.getWaitingThreadCount());
            if (atGate.getAsInt() > 0 && !HIKARI_LOG.isDebugEnabled()) {
                Thread.currentThread().interrupt();
            }
        }

        @Override
        public void requite(IConcurrentBagEntry entry) {
            if (starter == null || !toStarter.tryTransfer(entry)) {
                super.requite(entry);
            }
        }

        @Override
        public @Nullable IConcurrentBagEntry borrow(long timeout, TimeUnit unit) throws InterruptedException {
            if (starter == Thread.currentThread()) {
                return takeNextTurn(unit.toNanos(timeout));
            }
            IConcurrentBagEntry oldest =
                    atGate.getAsInt() > 0 && super.getWaitingThreadCount() == 0 ? takeOldestIdle() : null;
            return oldest != null ? oldest : super.borrow(timeout, unit);
        }

        private @Nullable IConcurrentBagEntry takeOldestIdle() {
            for (IConcurrentBagEntry entry : values()) {
                if (entry.compareAndSet(STATE_NOT_IN_USE, STATE_IN_USE)) {
                    return entry;
                }
            }
            return null;
        }

        /** Once the queue has gone, a connection may be idle or need opening, and none need come back. */
        private @Nullable IConcurrentBagEntry takeNextTurn(long timeout) throws InterruptedException {
            long end = System.nanoTime() + timeout;
            long left = timeout;
            while (left > 0 && super.getWaitingThreadCount() > 0) {
                IConcurrentBagEntry entry = takeOldestIdle();
                if (entry == null) {
                    // The pool may have closed one that this thread took, which a waiter would have had replaced.
                    pool.addBagItem(super.getWaitingThreadCount());
                    entry = toStarter.poll(Math.min(left, RECHECK_NANOS), TimeUnit.NANOSECONDS);
                }
                if (entry != null) {
                    return entry;
                }
                left = end - System.nanoTime();
            }
            return super.borrow(Math.max(0, left), TimeUnit.NANOSECONDS);
        }
    }
}
