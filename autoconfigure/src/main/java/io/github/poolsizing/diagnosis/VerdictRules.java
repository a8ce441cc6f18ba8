package io.github.poolsizing.diagnosis;

import io.github.poolsizing.diagnosis.Verdict.Code;
import java.util.List;
import java.util.Locale;

/** From evidence to a verdict. Causes that stop a pool come first, then the {@link PressureRules}, then good health. */
@SuppressWarnings("AnnotateFormatMethod") // The annotation would be one more dependency.
final class VerdictRules {

    /** Statements that last this long on every connection are worth a further connection to ask why. */
    static final int HANG_SECONDS = 5;

    private final Evidence evidence;
    private final Evidence.Size size;
    private final Evidence.Use use;
    private final Evidence.Database database;
    private final Holding holding;

    private VerdictRules(Evidence evidence) {
        this.evidence = evidence;
        this.size = evidence.size();
        this.use = evidence.use();
        this.database = evidence.database();
        this.holding = evidence.holding();
    }

    static Verdict of(Evidence evidence) {
        return new VerdictRules(evidence).verdict();
    }

    /** While requests are refused early, that is the verdict, unless the pool has stopped. The cause keeps its remedy. */
    static Verdict refusing(List<String> overloads, Verdict cause) {
        if (overloads.isEmpty() || cause.code().outage()) {
            return cause;
        }
        boolean known = cause.code().explains() && cause.code() != Code.UNKNOWN;
        return new Verdict(
                Code.OVERLOADED,
                "Requests are refused early: " + String.join(" ", overloads)
                        + (known ? " The cause is " + cause.code() + ". " + cause.message() : ""),
                known ? cause.action() : "Make that route cheaper, or send it fewer requests.");
    }

    /** What a timeout shows of a pool that looked well a moment ago. */
    static Verdict firstTimeout(Cap cap, boolean atCap) {
        return new Verdict(
                Code.UNKNOWN,
                "Borrows have just begun to time out, and it is too early to say why. The pool "
                        + (atCap ? "is at " : "may lend up to ") + cap.source() + ".",
                "Look again in a few seconds.");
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
        return new PressureRules(evidence).verdict().orElseGet(this::calm);
    }

    private Verdict calm() {
        if (!use.warm()) {
            return verdict(
                    Code.WARMING_UP,
                    "Nothing to do.",
                    "The pool has opened %d of %d connections.",
                    use.open(),
                    size.current());
        }
        if (use.peak() > 0 && size.current() - size.needed() >= Math.max(2, size.current() / 3)) {
            return verdict(
                    Code.OVERSIZED,
                    "Lower the size to " + size.needed() + ", or set poolsizing.mode=adaptive.",
                    "At most %d of %d connections were in use in the whole peak window.",
                    use.peak(),
                    size.current());
        }
        return new Verdict(
                Code.HEALTHY,
                "The peak is " + use.peak() + " with a size of " + size.current() + ", and callers waited "
                        + Math.round(100 * use.queueing()) + "% of the last few seconds.",
                "Nothing to do.");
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
        String site = threads || holding.nestingSite() == null ? topSite(holding) : holding.nestingSite();
        return verdict(
                Code.POOL_LOCKED,
                threads
                        ? "Give the connection back before waiting for other threads, in " + site + "."
                        : "Avoid the second borrow in " + site + ", or declare poolsizing.connections-per-thread and"
                                + " let the starter size the pool.",
                "The holders of %d connections wait for %s, and %d callers wait behind them. The pool may lend up to %s.",
                use.active(),
                threads ? "other threads, which probably need a connection themselves" : "a further connection",
                use.waiting(),
                size.cap().source());
    }

    static String topSite(Holding holding) {
        return holding.holders().isEmpty()
                ? "the top holder"
                : holding.holders().get(0).site();
    }

    private static Verdict verdict(Code code, String action, String format, Object... numbers) {
        return new Verdict(code, String.format(Locale.ROOT, format, numbers), action);
    }
}
