package io.github.poolsizing.diagnosis;

import io.github.poolsizing.diagnosis.Holding.Stall;
import io.github.poolsizing.gate.Gate;
import io.github.poolsizing.gate.Lease;
import io.github.poolsizing.gate.Tracer;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Looks at the threads that hold a pool's connections, from the tuner's thread. A look at a random holder every so
 * often is a fair sample of connection time. Each look briefly stops the JVM, so their rate is bounded per pool and over
 * all pools.
 */
final class HolderSampler {

    static final String UNKNOWN = "unknown";

    private static final double EVERY_SECONDS = 0.19;
    private static final int BORROWERS = 256;

    /** Looks in a row that must agree before a stall is put down to their cause. */
    private static final int STALL_LOOKS = 3;

    /** The JVM's allowance: a look every 25 ms, of which a quarter of a second's worth can be saved up. */
    private static final AtomicLong SPENT_UNTIL = new AtomicLong(System.nanoTime());

    private static final long LOOK_NANOS = 25_000_000;

    private final Gate gate;
    private final ApplicationCode code;
    private final Ranking ranking = new Ranking();
    private final boolean openInView;
    private final Leaks leaks;
    private final Set<String> borrowers = new LinkedHashSet<>();
    private @Nullable String nestingSite;
    private boolean jpa;
    private double sinceRound;

    /** Seconds of holding that the next look stands for. */
    private double unseen;

    private Stall stall = Stall.NONE;
    private int agreeing;

    HolderSampler(Gate gate, ApplicationCode code, boolean openInView) {
        this.code = code;
        this.openInView = openInView;
        this.leaks = new Leaks(code, openInView);
        this.gate = gate;
    }

    /** {@code stalled} is as {@link Gate#STALL} defines it. */
    void tick(double seconds, boolean stalled) {
        sinceRound += Math.min(1, seconds);
        if (!stalled) {
            agreeing = 0;
        }
        if (leaks.wantsTraces()) {
            gate.tracer().allow(50, 50);
        }
        if (sinceRound >= EVERY_SECONDS) {
            round(sinceRound, stalled);
            sinceRound = 0;
        }
    }

    Stall stall() {
        return agreeing >= STALL_LOOKS ? stall : Stall.NONE;
    }

    Holding holding() {
        return new Holding(
                ranking.top(),
                ranking.samples(),
                jpa && openInView ? ranking.inView() : 0,
                leaks.keptByView(),
                leaks.leaked(),
                leaks.site().orElse(null),
                nestingSite,
                stall());
    }

    private void round(double seconds, boolean stalled) {
        gate.tracer().allow(1, leaks.wantsTraces() ? 50 : 20);
        gate.tracer().take().forEach(this::learn);
        List<Lease> out = gate.inUse();
        unseen = out.isEmpty() ? 0 : unseen + seconds;
        ranking.pass(seconds);
        leaks.update(out, seconds);
        leaks.suspect()
                .filter(lease -> mayLook())
                .ifPresent(lease ->
                        leaks.examine(lease, new Stack(code, lease.thread().getStackTrace())));
        if (out.isEmpty() || !mayLook()) {
            return;
        }
        Lease lease = out.get(ThreadLocalRandom.current().nextInt(out.size()));
        String abandonedAt = leaks.siteOf(lease).orElse(null);
        Thread holder = lease.thread();
        StackTraceElement[] frames = abandonedAt == null ? holder.getStackTrace() : new StackTraceElement[0];
        Stack stack = new Stack(code, frames);
        if (!lease.returned()) { // otherwise the thread is already at something else
            ranking.add(
                    abandonedAt != null
                            ? abandonedAt
                            : stack.site(borrowers).or(() -> borrowedIn(lease)).orElse(UNKNOWN),
                    stack,
                    unseen * out.size(),
                    leaks.keptByView(lease));
            unseen = 0;
            if (stalled) {
                explainStall(stack);
            }
        }
    }

    private Optional<String> borrowedIn(Lease lease) {
        return Optional.ofNullable(lease.stack())
                .flatMap(borrow -> new Stack(code, borrow.getStackTrace()).innermost());
    }

    private void explainStall(Stack stack) {
        Stall seen =
                stack.borrowing() ? Stall.ON_CONNECTIONS : stack.awaitsTask() ? Stall.ON_OTHER_THREADS : Stall.NONE;
        agreeing = seen == stall ? agreeing + 1 : 1;
        stall = seen;
    }

    private void learn(Tracer.Trace trace) {
        Stack stack = new Stack(code, trace.stack().getStackTrace());
        jpa |= stack.inJpa();
        stack.innermost().ifPresent(site -> {
            if (borrowers.add(site) && borrowers.size() > BORROWERS) {
                borrowers.remove(borrowers.iterator().next());
            }
            if (trace.depth() > 1 && (nestingSite == null || trace.depth() == gate.nesting())) {
                nestingSite = site;
            }
        });
    }

    /** Pools are visited in a fixed order, so one that had a look lately leaves some of the allowance to the others. */
    private boolean mayLook() {
        long now = System.nanoTime();
        long spent = SPENT_UNTIL.get();
        long from = now - spent > 10 * LOOK_NANOS ? now - 10 * LOOK_NANOS : spent;
        return now - from >= Math.max(1, 6 - 2 * unseen) * LOOK_NANOS
                && SPENT_UNTIL.compareAndSet(spent, from + LOOK_NANOS);
    }
}
