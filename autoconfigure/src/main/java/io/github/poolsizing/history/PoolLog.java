package io.github.poolsizing.history;

import io.github.poolsizing.sizing.Finding;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.logging.Log;

/** Writes what lasts to the log: each finding once, and a change of size at most once a minute. For one thread at a time. */
public final class PoolLog {

    /** Inputs are unknown for a moment after a start, and a size moves with every burst. */
    private static final Duration FINDING_LASTS = Duration.ofSeconds(3);

    private static final Duration SIZE_LASTS = Duration.ofSeconds(10);
    private static final Duration BETWEEN_SIZES = Duration.ofMinutes(1);

    /** These are logged where they arise, with more than the finding says. */
    private static final Set<String> LOGGED_AT_SOURCE = Set.of("UNKNOWN_VARIABLE", "TUNER_FAILED", "OWN_SIZE_KEPT");

    /** Names of threads and of other clients can be in a line. */
    private static final Pattern BREAKS = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}]");

    private final String pool;
    private final Log log;

    // Both are bounded by the number of codes.
    private final Set<String> logged = new HashSet<>(LOGGED_AT_SOURCE);
    private Map<String, Instant> since = Map.of();

    private int loggedSize;
    private Instant sizeDiffersSince = Instant.MAX;
    private Instant nextSizeLine = Instant.MIN;

    public PoolLog(String pool, Log log) {
        this.pool = pool;
        this.log = log;
    }

    /** {@code sentence} goes on from the pool's name. */
    public void info(String sentence) {
        log.info(line(sentence));
    }

    void warn(String sentence) {
        log.warn(line(sentence));
    }

    /** Takes all that hold now. */
    public void findings(Instant now, List<Finding> findings) {
        Map<String, Instant> present = new HashMap<>();
        for (Finding finding : findings) {
            Instant first = since.getOrDefault(finding.code(), now);
            present.put(finding.code(), first);
            if (!now.isBefore(first.plus(FINDING_LASTS)) && logged.add(finding.code())) {
                String sentence =
                        "has the finding " + finding.code() + ": " + finding.message() + " " + finding.action();
                if (finding.urgent()) {
                    warn(sentence);
                } else {
                    info(sentence);
                }
            }
        }
        since = present;
    }

    /** A change counts if it is of a quarter or more. The first size that it is given is taken as known. */
    public void size(Instant now, int size, String reason) {
        loggedSize = loggedSize == 0 ? size : loggedSize;
        if (4 * Math.abs(size - loggedSize) < loggedSize) {
            sizeDiffersSince = Instant.MAX;
        } else if (sizeDiffersSince.isAfter(now)) {
            sizeDiffersSince = now;
        } else if (!now.isBefore(sizeDiffersSince.plus(SIZE_LASTS)) && !now.isBefore(nextSizeLine)) {
            info("has gone from " + loggedSize + " to " + size + " connections: " + reason + ".");
            loggedSize = size;
            nextSizeLine = now.plus(BETWEEN_SIZES);
            sizeDiffersSince = Instant.MAX;
        }
    }

    private String line(String sentence) {
        return BREAKS.matcher("Pool '" + pool + "' " + sentence).replaceAll(" ");
    }
}
