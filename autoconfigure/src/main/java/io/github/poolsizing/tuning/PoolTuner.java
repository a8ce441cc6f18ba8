package io.github.poolsizing.tuning;

import io.github.poolsizing.control.Sample;
import io.github.poolsizing.gate.Limits;
import io.github.poolsizing.gate.Reading;
import io.github.poolsizing.hikari.GatedPool;
import io.github.poolsizing.sizing.Finding;
import io.github.poolsizing.sizing.Plan;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** The loop of one pool: read, decide, apply, diagnose. Nothing under its lock waits for the network. */
public final class PoolTuner {

    private static final Log LOG = LogFactory.getLog(PoolTuner.class);

    private final String name;
    private final GatedPool pool;
    private final PoolSettings settings;
    private final Survey survey;
    private final Steering steering;
    private final Doctor doctor;
    private final KeepBack keepBack = new KeepBack();
    private final ChildLane childLane;
    private final Widening widening;
    private final Timeline timeline = new Timeline();
    private final AtomicBoolean busy = new AtomicBoolean();

    /** Whether the starter has ever set this pool's size. Until then HikariCP is not touched at all. */
    private volatile boolean resized;

    private long lastTick = System.nanoTime();
    private @Nullable Finding failure;

    PoolTuner(String name, GatedPool pool, PoolSettings settings, String instance) {
        this.name = name;
        this.pool = pool;
        this.settings = settings;
        this.survey = new Survey(pool, settings, instance);
        this.steering =
                new Steering(settings, survey.observed(), pool.capacity().maximum());
        this.childLane = new ChildLane(pool.gate(), settings.peakWindow());
        this.widening = new Widening(settings.peakWindow());
        this.doctor = new Doctor(name, pool, settings, survey);
        apply();
    }

    public String name() {
        return name;
    }

    public GatedPool pool() {
        return pool;
    }

    public History history() {
        return steering.history();
    }

    public Timeline timeline() {
        return timeline;
    }

    public synchronized PoolStatus status() {
        List<Finding> findings = new ArrayList<>(steering.plan().findings());
        survey.finding().ifPresent(findings::add);
        if (failure != null) {
            findings.add(failure);
        }
        if (!steering.advising() && pool.metersMissGate()) {
            findings.add(new Finding(
                    "METERS_MISS_GATE",
                    "This pool's metrics tracker was running before the starter could reach it, so HikariCP's own"
                            + " count of pending threads leaves out those who wait at the gate.",
                    "Leave the tracker to Spring Boot, or call setMetricsTrackerFactory on the bean. Until then alert"
                            + " on poolsizing.waiting."));
        }
        findings.addAll(doctor.findings(steering));
        return new PoolStatus(
                steering.mode(),
                pool.started(),
                steering.pinned(),
                steering.target().size(),
                steering.recommended(),
                steering.peak(),
                doctor.throughput(),
                steering.plan(),
                List.copyOf(findings),
                steering.curve(),
                doctor.verdict(),
                doctor.holding().holders());
    }

    /** Holds a size until {@link #undo}. The message of an {@link IllegalArgumentException} is fit for the caller. */
    public synchronized void pin(int size) {
        steering.pin(size);
        apply();
    }

    /** Also ends a pin. */
    public synchronized void switchTo(Mode mode) {
        steering.switchTo(mode);
        apply();
    }

    public synchronized void undo() {
        steering.undo();
        apply();
    }

    /** The arithmetic with these inputs in place of the real ones. Null leaves an input as it is. */
    public Plan whatIf(@Nullable Integer replicas, @Nullable BigDecimal databaseCores) {
        return survey.whatIf(replicas, databaseCores);
    }

    Survey survey() {
        return survey;
    }

    /** The application context has finished starting. */
    synchronized void start() {
        lastTick = System.nanoTime();
        if (steering.starting()) {
            pool.gate().forgetNesting(Duration.ZERO);
            pool.gate().read(); // start-up's peak is no part of the workload either
            pool.gate().tracer().take();
            steering.contextStarted(survey.observed());
            apply();
        }
    }

    /** Never throws: a scheduled task that does is never run again, and other pools depend on the same task. */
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
                // Out of memory, most likely. The next tick tries again.
            }
        }
    }

    private void step() {
        pool.watch();
        Sample sample = sample();
        pool.gate().forgetNesting(settings.peakWindow());
        pool.capacity().taken().ifPresent(steering::setFromOutside);
        boolean wasSettled = steering.settled();
        boolean answered = survey.answered(); // before its answer is read, so that no size settles without it
        childLane.update(doctor.parents(), sample, pool.connectionTimeout());
        if (steering.adapting()) {
            widening.update(childLane.inVain(), sample, steering.target(), pool.connectionTimeout());
        } else {
            widening.forget();
        }
        steering.widen(widening.wanted());
        steering.step(sample, survey.observed(), pool.started(), answered);
        keepBack.update(sample, pool.connectionTimeout());
        apply();
        if (steering.settled() && !wasSettled) {
            announce();
        }
        doctor.update(sample, steering);
        // In advise mode the peak includes callers that wait inside HikariCP.
        timeline.add(Instant.now(), steering.target().size(), Math.min(sample.peak(), sample.open()), sample.waiting());
    }

    private Sample sample() {
        long now = System.nanoTime();
        Duration elapsed = Duration.ofNanos(Math.max(1, now - lastTick));
        lastTick = now;
        Reading reading = pool.gate().read();
        if (reading.peak() > 0) {
            survey.poolWasUsed();
        }
        return new Sample(
                survey.clockMillis(),
                elapsed,
                reading.ages(),
                reading.waiting() + (steering.advising() ? pool.waitingInside() : 0),
                reading.queued(),
                reading.peak(),
                pool.capacity().open(),
                reading.returned(),
                reading.failed(),
                reading.meanHold(),
                reading.weightedHold());
    }

    /** HikariCP first, so that whoever the gate admits can get a connection. */
    private void apply() {
        resized |= !steering.advising();
        if (!resized) {
            return;
        }
        Target target = steering.target();
        int warm = widening.opening()
                ? target.warm()
                : Math.min(settings.minimumIdle().orElse(target.warm()), target.warm());
        pool.resize(target.maximum(), warm, target.limits().ceiling());
        Limits limits = steering.adapting() ? widening.applyTo(target.limits()) : target.limits();
        pool.limit(steering.starting() || steering.advising() ? limits : childLane.applyTo(keepBack.applyTo(limits)));
        if (!steering.starting()) {
            pool.capacity().fill();
        }
    }

    private void announce() {
        Plan plan = steering.plan();
        String outcome = steering.advising()
                ? "keeps its size of " + steering.target().size() + " (advise); the formula recommends "
                : "is sized to ";
        LOG.info("Pool '" + name + "' " + outcome + plan.size() + ": " + String.join("; ", plan.explanation()));
    }

    private void failSafe(Throwable cause) {
        boolean first = failure == null;
        failure = new Finding(
                "TUNER_FAILED",
                "Tuning failed with " + cause.getClass().getName() + ". The pool works on at a fixed size.",
                "Report the stack trace from the log.");
        if (first) {
            LOG.warn("Pool '" + name + "' cannot be tuned, and stays at a fixed size until it can", cause);
        }
        widening.forget();
        steering.failSafe();
        apply();
    }

    private boolean hasSurplus() {
        return resized && pool.capacity().hasSurplus();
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
}
