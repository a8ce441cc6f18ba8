package io.github.poolsizing.hikari;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.HikariPoolMXBean;
import io.github.poolsizing.gate.GateLimits;

/**
 * Notices borrows that go around the gate, by a reference to the pool that the application kept. The tuner would take
 * such a pool for idle and starve it.
 */
public final class Bypass {

    /** The starter borrows one connection without a lease, to close it or to ask the database. */
    private static final int OWN_BORROWS = 1;

    /** The counts are not read at one instant, so it takes ten sightings in a row, or a lasting share above 1 in 6. */
    private static final int SIGHTING = 5;

    private static final int CERTAIN = 10 * SIGHTING;

    private final HikariDataSource source;
    private final GatedPool pool;

    private int evidence;

    public Bypass(HikariDataSource source, GatedPool pool) {
        this.source = source;
        this.pool = pool;
    }

    /** For one thread, many times a second. */
    public boolean noticed() {
        HikariPoolMXBean running = source.getHikariPoolMXBean();
        if (running == null || !pool.limiting()) {
            return false;
        }
        int before = pool.known();
        int inside = running.getActiveConnections() + pool.capacity().waiting();
        boolean strangers = inside > Math.max(before, pool.known()) + OWN_BORROWS;
        evidence = strangers ? evidence + SIGHTING : Math.max(0, evidence - 1);
        return evidence >= CERTAIN;
    }

    /** Opens the gate and gives the pool back the size that it came with. */
    public void standAside() {
        pool.resize(pool.ownSettings().maximum(), pool.ownSettings().minimumIdle(), GateLimits.NONE);
        pool.capacity().promise(0);
        pool.capacity().fill();
    }
}
