package io.github.poolsizing.checks;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.commons.logging.LogFactory;

/**
 * The bean that keeps what {@code fail} has thrown, since the application may catch it or have sent its response already.
 * Whatever is left here when a test ends fails that test.
 */
public final class CheckFailures {

    private static final int MOST = 100;

    private final Map<String, CheckFailedException> byEntry = new LinkedHashMap<>();
    private final BooleanSupplier moreMayCome;

    CheckFailures(BooleanSupplier moreMayCome) {
        this.moreMayCome = moreMayCome;
    }

    /**
     * Removes and returns the failures so far, one for each offender. A test that expects a failure calls this. It first
     * waits a few seconds at most for requests that still hold a connection.
     */
    public List<CheckFailedException> take() {
        Waiting.whileTrue(moreMayCome, RequestCheck.GRACE.multipliedBy(2));
        synchronized (byEntry) {
            List<CheckFailedException> taken = List.copyOf(byEntry.values());
            byEntry.clear();
            return taken;
        }
    }

    void add(CheckFailedException failure) {
        boolean added;
        synchronized (byEntry) {
            added = byEntry.size() < MOST && byEntry.putIfAbsent(failure.entry(), failure) == null;
        }
        if (added) {
            LogFactory.getLog(Checks.class).error(failure.getMessage());
        }
    }
}
