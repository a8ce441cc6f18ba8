package io.github.poolsizing.hikari;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.ProxyConnection;
import io.github.poolsizing.gate.Gate;
import io.github.poolsizing.gate.GateClock;
import io.github.poolsizing.gate.GateLimits;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A HikariCP pool with a gate before it. This class joins the parts, each of which has one job. */
public final class GatedPool {

    final HikariDataSource source;
    final TrackerSlot metrics;
    final RunState state;

    private final Gate gate;
    private final Capacity capacity;
    private final OwnSettings ownSettings;
    private final OwnConnections ownConnections;
    private final Borrows borrows;
    private final HikariDataSource standIn;
    private volatile boolean leftAlone;

    public GatedPool(HikariDataSource source) {
        this.source = source;
        this.ownSettings = new OwnSettings(source);
        this.capacity = new Capacity(source);
        this.gate =
                new Gate(GateClock.SYSTEM, capacity::open, lent -> lent instanceof ProxyConnection && isClosed(lent));
        this.ownConnections = new OwnConnections(source, gate);
        this.metrics = new TrackerSlot(this);
        this.state = new RunState(this);
        this.borrows = new Borrows(this);
        this.standIn = StandIn.create(this);
        state.watch();
    }

    /** What the application uses in place of the pool. It has the pool's own class. */
    public HikariDataSource dataSource() {
        return standIn;
    }

    public Gate gate() {
        return gate;
    }

    public Capacity capacity() {
        return capacity;
    }

    public Borrows borrows() {
        return borrows;
    }

    public OwnSettings ownSettings() {
        return ownSettings;
    }

    public OwnConnections ownConnections() {
        return ownConnections;
    }

    /** Does nothing after {@link #leaveAlone}. */
    public synchronized void resize(Capacity.Sizes sizes, GateLimits limits) {
        if (!leftAlone) {
            gate.limit(limits, source.getMaximumPoolSize());
            int maximum = limits.limiting() ? gate.hardLimit() : sizes.size();
            capacity.set(sizes, limits.limiting(), maximum, connectFailure() != null);
            capacity.fill();
        }
    }

    /** Opens the gate for good, and gives the pool back the sizes that it came with. */
    public synchronized void leaveAlone() {
        if (limiting()) {
            resize(Capacity.Sizes.of(ownSettings.maximum(), ownSettings.minimumIdle()), GateLimits.NONE);
        }
        leftAlone = true;
    }

    boolean leftAlone() {
        return leftAlone;
    }

    /** Whether callers queue at the gate. Otherwise they go straight to HikariCP, and the gate only counts them. */
    public boolean limiting() {
        return capacity.gated();
    }

    public boolean started() {
        return source.getHikariPoolMXBean() != null;
    }

    public boolean closed() {
        return source.isClosed();
    }

    /** Notices that the pool has started, been suspended or closed. Call it many times a second. */
    public void watch() {
        state.watch();
        ownConnections.forgetOld();
    }

    /** Whether the pool is starting or suspended. Callers then wait for as long as that takes. */
    public boolean paused() {
        return state.paused();
    }

    /** Whether a subclass may have lent connections of its own making, which {@link #reclaimForeign} must look at. */
    public boolean lendsForeign() {
        return state.overridesBorrow && gate.admitted() > 0;
    }

    /** A foreign {@code isClosed()} may block, so it is never called on a borrower's thread or the tuner's. */
    public void reclaimForeign() {
        gate.reclaim(GatedPool::isClosed);
    }

    public Duration connectionTimeout() {
        return Duration.ofMillis(source.getConnectionTimeout());
    }

    /** The application's callers at the gate and inside HikariCP. */
    public int waiting() {
        return gate.waiting() + waitingInside();
    }

    public int waitingInside() {
        return Math.max(0, capacity.waiting() - ownConnections.waiting());
    }

    public long timeouts() {
        return borrows.failures.timeouts();
    }

    /** Whether a caller waits for a connection that has yet to be opened or tested. */
    public boolean connecting() {
        return state.starting() || (capacity.waiting() > 0 && gate.inUse().size() < source.getMaximumPoolSize());
    }

    /** Why the pool could not start, or could not open its latest connection. */
    public @Nullable Throwable connectFailure() {
        return state.connectFailure();
    }

    /** Whether a figure that HikariCP exports leaves out the waiting at the gate. */
    public boolean metersMissGate() {
        boolean exported = source.isRegisterMbeans() || metrics.keepsHikarisCounts();
        return metrics.failed() || (exported && started() && !capacity.bag.installed());
    }

    private static boolean isClosed(Connection connection) {
        try {
            return connection.isClosed();
        } catch (SQLException e) {
            return true;
        }
    }
}
