package io.github.poolsizing.diagnosis;

import io.github.poolsizing.diagnosis.Verdict.Code;
import java.util.List;
import java.util.Locale;

/**
 * From evidence to a verdict. Causes that stop a pool come first, then the reasons for a queue, from the one that a
 * larger pool would make worse to the one that it cures.
 */
@SuppressWarnings("AnnotateFormatMethod") // The annotation would be one more dependency.
public final class VerdictRules {

    /** Callers wait often enough for the cause to matter. */
    public static final double QUEUEING = 0.3;

    private static final int ENOUGH_SAMPLES = 8;
    private static final int MEASURING_SECONDS = 6;
    private static final int UNSEEN_SECONDS = 10;

    private final Evidence.Size size;
    private final Evidence.Use use;
    private final Evidence.Database database;
    private final Holding holding;

    private VerdictRules(Evidence evidence) {
        this.size = evidence.size();
        this.use = evidence.use();
        this.database = evidence.database();
        this.holding = evidence.holding();
    }

    public static Verdict of(Evidence evidence) {
        return new VerdictRules(evidence).verdict();
    }

    /** While requests are refused early, that is the verdict, unless the pool has stopped. The cause keeps its remedy. */
    static Verdict refusing(List<String> overloads, Verdict cause) {
        if (overloads.isEmpty() || cause.code().outage()) {
            return cause;
        }
        boolean known = cause.code().explains();
        return new Verdict(
                Code.OVERLOADED,
                "Requests are refused early: " + String.join(" ", overloads)
                        + (known ? " The cause is " + cause.code() + ". " + cause.message() : ""),
                known ? cause.action() : "Make that route cheaper, or send it fewer requests.");
    }

    private Verdict verdict() {
        if (database.full() != null) {
            return verdict(
                    Code.SERVER_FULL,
                    "Free connections, raise the limit, or use a pooler in transaction mode.",
                    "%s This pool has %d open and %d waiting.",
                    database.full(),
                    use.open(),
                    use.waiting());
        }
        if (database.unreachable() != null) {
            return verdict(
                    Code.CANNOT_CONNECT,
                    "Check that the database is up and reachable, and the account. The size is not the cause.",
                    "Connections cannot be opened: %s. This pool has %d open and %d waiting.",
                    database.unreachable(),
                    use.open(),
                    use.waiting());
        }
        if (holding.leaked() > 0) {
            return leak();
        }
        if (holding.stall() != Holding.Stall.NONE) {
            return locked();
        }
        if (use.queueing() >= QUEUEING) {
            return queue();
        }
        if (!use.warm()) {
            return verdict(
                    Code.WARMING_UP,
                    "Nothing to do.",
                    "The pool has opened %d of %d connections.",
                    use.open(),
                    size.current());
        }
        if (size.current() - size.needed() >= Math.max(2, size.current() / 3)) {
            return verdict(
                    Code.OVERSIZED,
                    "Lower the size to " + size.needed() + ", or set poolsizing.mode=adaptive.",
                    "At most %d of %d connections were in use in the whole peak window.",
                    use.peak(),
                    size.current());
        }
        return verdict(
                Code.HEALTHY,
                "Nothing to do.",
                "The peak is %d with a size of %d, and callers waited %.0f%% of the last few seconds.",
                use.peak(),
                size.current(),
                100 * use.queueing());
    }

    private Verdict leak() {
        String site = holding.leakSite();
        return verdict(
                Code.LEAK,
                site != null
                        ? "Close the connection in " + site + ", with try-with-resources."
                        : "Set leak-detection-threshold to see where they are borrowed.",
                "%d of the %d connections that are out lie unused, and their threads have moved on. %s",
                holding.leaked(),
                Math.max(holding.leaked(), use.active()),
                site != null ? "They were borrowed in " + site + "." : "None of their borrows was traced.");
    }

    private Verdict locked() {
        boolean threads = holding.stall() == Holding.Stall.ON_OTHER_THREADS;
        String site = threads || holding.nestingSite() == null ? topSite() : holding.nestingSite();
        return verdict(
                Code.POOL_LOCKED,
                threads
                        ? "Give the connection back before waiting for other threads, in " + site + "."
                        : "Avoid the second borrow in " + site + ", or declare poolsizing.connections-per-thread and"
                                + " let the starter size the pool.",
                "The holders of %d connections wait for %s, and %d callers wait behind them. The size is %d and the ceiling %d.",
                use.active(),
                threads ? "other threads, which probably need a connection themselves" : "a further connection",
                use.waiting(),
                size.current(),
                size.ceiling());
    }

    private Verdict queue() {
        if (database.seen() >= 2 && database.lockWaits() >= 0.35) {
            return queued(
                    Code.LOCK_CONTENTION,
                    "Find the lock, and shorten the transactions that take it or spread the hot rows. A larger pool"
                            + " makes this worse.",
                    "The server shows %.0f%% of this pool's busy connections waiting for a lock%s.",
                    100 * database.lockWaits(),
                    database.seen() < 6 ? ", though it has shown only a few" : "");
        }
        if (use.stalledSeconds() >= MEASURING_SECONDS && !database.answers() && 2 * use.inSql() > use.active()) {
            return queued(
                    Code.STATEMENTS_HANG,
                    "Look at the server for a lock that they wait for, and check that it is reachable. A larger pool will not help.",
                    "No statement has ended for %.0f s, and no connection is free to ask the server why.",
                    use.stalledSeconds());
        }
        if (holding.samples() < ENOUGH_SAMPLES && use.queueSeconds() < MEASURING_SECONDS) {
            return measuring();
        }
        if (holding.outsideSql() >= 0.7
                && use.holdMillis() >= 10
                && !holding.holders().isEmpty()) {
            Holder top = holding.holders().get(0);
            return queued(
                    Code.HELD_OUTSIDE_SQL,
                    "Give the connection back in " + top.site() + " before " + top.doing() + ".",
                    "They have no SQL to run for %.0f%% of that (%.0f samples). A fix in %s would free about %.0f.",
                    100 * holding.outsideSql(),
                    holding.samples(),
                    top.site(),
                    top.frees());
        }
        // One trial can be noise. And the server is asked only every few seconds, so its answer may yet show locks.
        boolean rising = size.gain().orElse(0) > 0.35;
        if (use.queueSeconds() < (!rising && database.seen() < 0.5 ? UNSEEN_SECONDS : MEASURING_SECONDS)) {
            return measuring();
        }
        if (size.gain().isPresent()) {
            return bySize(
                    rising,
                    "Measured: 10%% more in SQL change throughput by %+.1f%%.",
                    10 * size.gain().getAsDouble());
        }
        // The formula is two connections for each of this replica's share of the database's cores.
        double inSql = use.inSql();
        return bySize(
                inSql < size.formula() / 2.0,
                "The evidence is thin, as no other size has been measured: about %.1f are in SQL at a time, where the"
                        + " formula expects the database to keep up with %d.",
                inSql,
                size.formula());
    }

    private Verdict measuring() {
        return queued(Code.WARMING_UP, "Look again in a few seconds.", "It is too early to say why.");
    }

    private Verdict bySize(boolean tooSmall, String format, Object... numbers) {
        if (!tooSmall) {
            return queued(
                    Code.DATABASE_SATURATED,
                    "Make the queries cheaper, starting with " + topSite() + ", or give the database more cores. A"
                            + " larger pool will not help.",
                    format,
                    numbers);
        }
        String action = "Raise the size, or set poolsizing.mode=adaptive.";
        if (size.current() >= size.ceiling() - (size.adaptive() ? 2 : 0)) {
            action = "Raise the ceiling of " + size.ceiling() + "; the explanation shows what sets it.";
        } else if (size.adaptive()) {
            action = "Nothing to do: the pool is growing.";
        }
        return queued(Code.POOL_TOO_SMALL, action, format, numbers);
    }

    private String topSite() {
        return holding.holders().isEmpty()
                ? "the top holder"
                : holding.holders().get(0).site();
    }

    private Verdict queued(Code code, String action, String format, Object... numbers) {
        return verdict(
                code,
                action,
                "Callers waited %.0f%% of the last few seconds, %d now, for %d connections that are held for %.1f ms"
                        + " on average. %s",
                100 * use.queueing(),
                use.waiting(),
                size.current(),
                use.holdMillis(),
                String.format(Locale.ROOT, format, numbers));
    }

    private static Verdict verdict(Code code, String action, String format, Object... numbers) {
        return new Verdict(code, String.format(Locale.ROOT, format, numbers), action);
    }
}
