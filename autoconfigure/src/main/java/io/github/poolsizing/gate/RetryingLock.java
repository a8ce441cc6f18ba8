package io.github.poolsizing.gate;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/**
 * The lock for whatever a borrower passes. Its waiters try again at short intervals, ahead of the others.
 *
 * <p>An ordinary lock wakes only its first waiter. If that is a virtual thread, and those behind it have pinned every
 * carrier, none of them ever runs again. Any {@code synchronized} block pins before Java 24.
 */
@SuppressWarnings("serial")
public final class RetryingLock extends ReentrantLock {

    private static final long RETRY_MILLIS = 10;

    @Override
    public void lock() {
        if (!tryLock()) {
            waitAndRetry();
        }
    }

    /** The flag is put aside first, since a full heap could not make the exception that would carry it. */
    private void waitAndRetry() {
        boolean interrupted = Thread.interrupted();
        try {
            for (boolean locked = false; !locked; ) {
                try {
                    locked = tryLock(RETRY_MILLIS, TimeUnit.MILLISECONDS);
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
