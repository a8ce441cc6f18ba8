package io.github.poolsizing.hikari;

import com.zaxxer.hikari.pool.HikariPool;
import com.zaxxer.hikari.util.ConcurrentBag;
import com.zaxxer.hikari.util.ConcurrentBag.IConcurrentBagEntry;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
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
 */
final class GateAwareBag {

    private static final String BAG = "connectionBag";
    private static final Log HIKARI_LOG = LogFactory.getLog(HikariPool.class);

    private final IntSupplier atGate;
    private volatile @Nullable ConcurrentBag<?> original;

    GateAwareBag(IntSupplier atGate) {
        this.atGate = atGate;
    }

    /** Call once. Returns whether it worked. */
    boolean installIn(HikariPool pool) {
        return PrivateFields.attempt("replace the bag of " + pool, () -> {
            var bag = (ConcurrentBag<?>) Objects.requireNonNull(PrivateFields.get(HikariPool.class, BAG, pool));
            Replacement replacement = new Replacement(pool, atGate);
            PrivateFields.share(bag, replacement, Object.class);
            original = bag;
            VarHandle.releaseFence(); // borrowers read the pool's field without a lock
            PrivateFields.set(HikariPool.class, BAG, pool, replacement);
        });
    }

    /** The threads that have passed the gate and wait for a connection. */
    int waitingInside(HikariPool pool) {
        ConcurrentBag<?> bag = original;
        return bag == null ? pool.getThreadsAwaitingConnection() : bag.getWaitingThreadCount();
    }

    private static final class Replacement extends ConcurrentBag<IConcurrentBagEntry> {

        private final HikariPool pool;
        private final IntSupplier atGate;

        Replacement(HikariPool pool, IntSupplier atGate) {
            super(pool);
            this.pool = pool;
            this.atGate = atGate;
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
        public @Nullable IConcurrentBagEntry borrow(long timeout, TimeUnit unit) throws InterruptedException {
            if (atGate.getAsInt() > 0 && super.getWaitingThreadCount() == 0) {
                for (IConcurrentBagEntry entry : values()) {
                    if (entry.compareAndSet(IConcurrentBagEntry.STATE_NOT_IN_USE, IConcurrentBagEntry.STATE_IN_USE)) {
                        return entry;
                    }
                }
            }
            return super.borrow(timeout, unit);
        }
    }
}
