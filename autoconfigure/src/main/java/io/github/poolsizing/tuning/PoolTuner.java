package io.github.poolsizing.tuning;

import io.github.poolsizing.control.Bounds;
import io.github.poolsizing.control.Controller;
import io.github.poolsizing.control.Decision;
import io.github.poolsizing.control.Decision.Cause;
import io.github.poolsizing.control.Peak;
import io.github.poolsizing.control.Sample;
import io.github.poolsizing.gate.Limits;
import io.github.poolsizing.gate.Reading;
import io.github.poolsizing.hikari.GatedPool;
import io.github.poolsizing.sizing.Finding;
import io.github.poolsizing.sizing.Observed;
import io.github.poolsizing.sizing.Plan;
import io.github.poolsizing.sizing.Sizing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** The loop of one pool: read, decide, apply, record. Nothing under its lock waits for the network. */
public final class PoolTuner {

    private static final Log LOG = LogFactory.getLog(PoolTuner.class);

    /** What the pool would have without the starter. */
    private static final int HIKARI_DEFAULT = 10;

    /** Flyway holds up to three connections at once. The database's reserve is there for it. */
    private static final int MIGRATIONS = 3;

    /** How long a pool that has started stays at its floor for want of the database's first answer. */
    private static final Duration FIRST_ANSWER = Duration.ofSeconds(2);

    private enum Phase {
        /** The application context is being refreshed. */
        STARTING,
        /** The limits are still unknown, and a whole fleet may be starting at the same time. */
        ASKING,
        SETTLED
    }

    private final String name;
    private final GatedPool pool;
    private final PoolSettings settings;
    private final Survey survey;
    private final History history = new History();
    private final KeepBack keepBack = new KeepBack();
    private final AtomicBoolean busy = new AtomicBoolean();

    private Phase phase = Phase.STARTING;
    private Duration asking = Duration.ZERO;

    private Observed observed;
    private Plan plan;
    private Controller controller;
    private Peak peak = Peak.NONE;
    private Target target;
    private int ownSize;
    private int pin;
    private double throughput;
    private long lastTick = System.nanoTime();
    private @Nullable Finding failure;

    PoolTuner(String name, GatedPool pool, PoolSettings settings, String instance) {
        this.name = name;
        this.pool = pool;
        this.settings = settings;
        this.survey = new Survey(pool, settings, instance);
        this.ownSize = pool.capacity().maximum();
        this.observed = survey.observed();
        this.plan = Sizing.plan(settings.declared(), observed);
        this.controller = Controller.startingAt(plan.size());
        this.target = target();
        apply();
    }

    public String name() {
        return name;
    }

    public GatedPool pool() {
        return pool;
    }

    public History history() {
        return history;
    }

    public synchronized PoolStatus status() {
        List<Finding> findings = new ArrayList<>(plan.findings());
        survey.finding().ifPresent(findings::add);
        if (failure != null) {
            findings.add(failure);
        }
        if (!advising() && pool.metersMissGate()) {
            findings.add(new Finding(
                    "METERS_MISS_GATE",
                    "This pool has a metric registry, or had a metrics tracker before it was gated, so HikariCP's own"
                            + " pending, acquire and timeout figures leave out waiting at the gate.",
                    "Leave the tracker to Spring Boot, or call setMetricsTrackerFactory on the bean. Until then alert"
                            + " on poolsizing.waiting."));
        }
        return new PoolStatus(
                settings.mode(),
                pool.started(),
                pin > 0,
                target.size(),
                controlling() ? controller.size() : peak.recommendation(bounds()),
                peak.value(),
                throughput,
                plan,
                List.copyOf(findings),
                controller.curve().bySize());
    }

    /** The application context has finished starting. */
    synchronized void start() {
        lastTick = System.nanoTime();
        if (phase == Phase.STARTING) {
            phase = Phase.ASKING;
            pool.gate().forgetNesting(Duration.ZERO);
            pool.gate().read(); // start-up's peak is no part of the workload either
            replan();
            target = target();
            apply();
        }
    }

    Survey survey() {
        return survey;
    }

    /** Never throws. */
    synchronized void tick(Executor workers) {
        try {
            step();
            failure = null;
            if ((survey.due() || hasSurplus()) && busy.compareAndSet(false, true)) {
                workers.execute(this::runErrands);
            }
        } catch (RuntimeException | Error e) {
            try {
                failSafe(e);
            } catch (RuntimeException | Error again) {
                // Out of memory, most likely. A task that throws is never run again, and other pools depend on this
                // one.
            }
        }
    }

    private void step() {
        pool.watch();
        Sample sample = sample();
        peak = peak.next(bounds(), sample);
        keepBack.update(sample, pool.connectionTimeout());
        pool.gate().forgetNesting(settings.peakWindow());
        replan();
        Decision decision = null;
        boolean settled = phase == Phase.SETTLED;
        if (!settled) {
            settle(sample);
        } else if (controlling()) {
            controller = controller.next(bounds(), sample);
            decision = controller.decision();
        }
        int taken = pool.capacity().taken().orElse(0);
        if (taken > 0 && advising()) {
            ownSize = taken;
        } else if (taken > 0) {
            pin = taken;
            decision = new Decision(target.size(), taken, Cause.OPERATOR, "the pool's maximum was set from outside");
        }
        int before = target.size();
        target = target();
        apply();
        if (settled && target.size() != before && !advising()) {
            record(
                    decision != null
                            ? decision
                            : new Decision(before, target.size(), Cause.FORMULA, "the inputs changed"));
        }
    }

    private Sample sample() {
        long now = System.nanoTime();
        Duration elapsed = Duration.ofNanos(Math.max(1, now - lastTick));
        lastTick = now;
        Reading reading = pool.gate().read();
        double seconds = elapsed.toNanos() / 1e9;
        throughput += ((reading.returned() - reading.failed()) / seconds - throughput) * (1 - Math.exp(-seconds / 2));
        if (reading.peak() > 0) {
            survey.poolWasUsed();
        }
        return new Sample(
                survey.clockMillis(),
                elapsed,
                reading.ages(),
                reading.waiting() + (advising() ? pool.waitingInside() : 0),
                reading.queued(),
                reading.peak(),
                pool.capacity().open(),
                reading.returned(),
                reading.failed(),
                reading.meanHold(),
                reading.weightedHold());
    }

    private void settle(Sample sample) {
        boolean answered = survey.answered();
        replan();
        controller = Controller.startingAt(plan.size());
        asking = pool.started() ? asking.plus(sample.elapsed()) : asking;
        if (pool.started() && (answered || asking.compareTo(FIRST_ANSWER) > 0)) {
            phase = Phase.SETTLED;
            String outcome =
                    advising() ? "keeps its size of " + ownSize + " (advise); the formula recommends " : "is sized to ";
            LOG.info("Pool '" + name + "' " + outcome + plan.size() + ": " + String.join("; ", plan.explanation()));
        }
    }

    private void replan() {
        Observed now = survey.observed();
        if (!now.equals(observed)) {
            plan = Sizing.plan(settings.declared(), now);
            observed = now;
        }
    }

    private Bounds bounds() {
        int replicas = Math.max(
                observed.replicas().orElse(0), settings.declared().replicas().orElse(0));
        return new Bounds(
                Math.min(plan.floor(), plan.ceiling()),
                plan.ceiling(),
                plan.size(),
                replicas == 1,
                settings.peakWindow(),
                settings.peakHeadroom());
    }

    private Target target() {
        if (advising()) {
            return new Target(ownSize, Limits.NONE, ownSize, ownSize);
        }
        int ceiling = plan.ceiling();
        int perThread = settings.declared().connectionsPerThread().orElse(1);
        if (pin > 0) {
            return Target.fixed(pin, ceiling, perThread);
        }
        Target formula = Target.fixed(plan.size(), ceiling, perThread);
        if (phase == Phase.STARTING) {
            return formula.cautious(
                    Math.max(plan.size(), Math.min(HIKARI_DEFAULT, ceiling)), Math.max(ceiling, MIGRATIONS));
        }
        if (phase == Phase.ASKING && !survey.answered()) {
            return formula.cautious(bounds().floor(), ceiling);
        }
        return controlling()
                ? new Target(
                        controller.size(),
                        new Limits(controller.limit(), ceiling, perThread),
                        controller.room(),
                        controller.size())
                : formula;
    }

    /** HikariCP first, so that whoever the gate admits can get a connection. */
    private void apply() {
        if (!advising()) {
            int warm = Math.min(settings.minimumIdle().orElse(target.warm()), target.warm());
            pool.capacity().set(target.maximum(), warm);
            pool.limit(phase == Phase.STARTING ? target.limits() : keepBack.applyTo(target.limits()));
            if (phase != Phase.STARTING) {
                pool.capacity().fill();
            }
        }
    }

    private void record(Decision decision) {
        history.add(decision);
        LOG.debug(
                "Pool '" + name + "' goes from " + decision.from() + " to " + decision.to() + ": " + decision.reason());
    }

    /** A small size is safe only while somebody watches it, so without the loop the pool gets what it had before. */
    private void failSafe(Throwable cause) {
        if (failure == null) {
            LOG.warn("Pool '" + name + "' cannot be tuned, and stays at a fixed size until it can", cause);
        }
        failure = new Finding(
                "TUNER_FAILED",
                "Tuning failed with " + cause.getClass().getName() + ". The pool works on at a fixed size.",
                "Report the stack trace from the log.");
        if (controlling()) {
            int size = Math.max(target.size(), Math.min(HIKARI_DEFAULT, plan.ceiling()));
            controller = Controller.startingAt(size);
            target = Target.fixed(size, plan.ceiling(), target.limits().connectionsPerThread());
            apply();
        }
    }

    private synchronized boolean hasSurplus() {
        return !advising() && pool.capacity().hasSurplus();
    }

    /** What can block on the network. */
    private void runErrands() {
        try {
            if (hasSurplus()) {
                pool.capacity().closeSurplus();
            }
            if (survey.due()) {
                survey.run();
            }
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
        } finally {
            busy.set(false);
        }
    }

    private boolean advising() {
        return settings.mode().get() == Mode.ADVISE && pin == 0;
    }

    private boolean controlling() {
        return settings.mode().get() == Mode.ADAPTIVE && pin == 0;
    }
}
