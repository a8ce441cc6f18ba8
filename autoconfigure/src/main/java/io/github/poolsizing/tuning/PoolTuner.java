package io.github.poolsizing.tuning;

import io.github.poolsizing.control.DecisionHistory;
import io.github.poolsizing.control.PoolController;
import io.github.poolsizing.control.Sample;
import io.github.poolsizing.control.Target;
import io.github.poolsizing.diagnosis.ApplicationCode;
import io.github.poolsizing.diagnosis.PoolDiagnosis;
import io.github.poolsizing.diagnosis.Verdict;
import io.github.poolsizing.failover.Failover;
import io.github.poolsizing.fleet.DatabaseMonitor;
import io.github.poolsizing.fleet.LocalInstance;
import io.github.poolsizing.fleet.Standing;
import io.github.poolsizing.gate.FlowReading;
import io.github.poolsizing.gate.GateReading;
import io.github.poolsizing.hikari.Capacity;
import io.github.poolsizing.hikari.GatedPool;
import io.github.poolsizing.hikari.WaitListener;
import io.github.poolsizing.overload.Door;
import io.github.poolsizing.overload.Shedding;
import io.github.poolsizing.sizing.Finding;
import io.github.poolsizing.sizing.Mode;
import io.github.poolsizing.sizing.PoolSettings;
import io.github.poolsizing.statements.Statements;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * The loop of one pool: read, decide, apply, diagnose, and publish a {@link PoolStatus}. Nothing under its lock waits for
 * the network, and readers do not take it.
 */
public final class PoolTuner {

    private static final Log LOG = LogFactory.getLog(PoolTuner.class);

    private final String name;
    private final GatedPool pool;
    private final PoolSettings settings;
    private final DatabaseMonitor monitor;
    private final PoolController controller;
    private final Shedding shedding;
    private final PoolDiagnosis diagnosis;
    private final Failover failover;
    private final Statements statements;
    private final PoolRecorder recorder;
    private final BlockingTask networkTask = new BlockingTask(this::useNetwork);
    private final IdlePace pace = new IdlePace(System.nanoTime());

    /** Whether the starter has ever set this pool's size. Until then HikariCP is not touched at all. */
    private volatile boolean resized;

    private volatile Supplier<List<Finding>> otherFindings = List::of;
    private List<FlowReading> flows = List.of();
    private @Nullable Finding failure;
    private volatile boolean givenUp;
    private volatile PoolStatus status;
    private boolean skipped;

    PoolTuner(
            String name,
            GatedPool pool,
            PoolSettings settings,
            LocalInstance instance,
            Door door,
            ApplicationCode code) {
        this.name = name;
        this.pool = pool;
        this.settings = settings;
        this.monitor = new DatabaseMonitor(pool, settings, instance, System::nanoTime);
        this.controller = new PoolController(
                settings, monitor.standing().observed(), pool.ownSettings().maximum(), InstantSource.system());
        this.shedding = new Shedding(name, door, settings.maxWait());
        this.diagnosis = new PoolDiagnosis(name, pool, settings, monitor, shedding, code);
        this.failover = new Failover(name, pool, monitor, settings, System::nanoTime);
        this.statements = new Statements(pool.gate(), pool.dataSource().getJdbcUrl(), System::nanoTime, code::methodIn);
        this.recorder = new PoolRecorder(name, pool, controller, shedding, statements);
        apply();
        this.status = snapshot();
        pool.borrows().tellWaitsTo(this::watchWait);
        pool.ownSettings().tellChangesTo(this::obeyMaximum, this::obeyMinimumIdle);
    }

    public String name() {
        return name;
    }

    public GatedPool pool() {
        return pool;
    }

    public DecisionHistory history() {
        return controller.history();
    }

    public Shedding shedding() {
        return shedding;
    }

    public Statements statements() {
        return statements;
    }

    public PoolRecorder recorder() {
        return recorder;
    }

    /** As of the last tick, or of a later change by an operator. */
    public PoolStatus status() {
        return status;
    }

    /** Sets where findings come from that the tuner does not make itself. It must not block. */
    public void alsoReport(Supplier<List<Finding>> findings) {
        otherFindings = findings;
    }

    /** Holds a size until {@link #undo}. The message of an {@link IllegalArgumentException} is fit for the caller. */
    public synchronized void pin(int size) {
        controller.pin(size);
        applyAndPublish();
    }

    /** Also ends a pin. */
    public synchronized void switchTo(Mode mode) {
        controller.switchTo(mode);
        applyAndPublish();
    }

    public synchronized void undo() {
        controller.undo();
        applyAndPublish();
    }

    public PoolSettings settings() {
        return settings;
    }

    DatabaseMonitor monitor() {
        return monitor;
    }

    /** The application context has finished starting. */
    synchronized void start() {
        if (controller.starting()) {
            pool.gate().forgetNesting(Duration.ZERO);
            pool.gate().read(); // start-up's peak is no part of the workload either
            pool.gate().tracer().take();
            controller.contextStarted(monitor.standing().observed());
            applyAndPublish();
        }
    }

    synchronized void stop() {
        recorder.stop();
        standDown();
    }

    /** From now on nothing is applied to the pool, and its incident is over. */
    synchronized void giveUp() {
        givenUp = true;
        shedding.stop();
        recorder.stop();
        status = snapshot();
    }

    /** At once, since there are no ticks while the application starts or stops. */
    private synchronized void obeyMaximum(int size) {
        if (!givenUp) {
            pool.capacity().takeMaximumFromOutside();
            controller.setMaximumFromOutside(size);
            applyAndPublish();
        }
    }

    private synchronized void obeyMinimumIdle(int size) {
        controller.setMinimumIdleFromOutside(size);
        applyAndPublish();
    }

    private void standDown() {
        controller.unattended();
        shedding.stop();
        applyAndPublish();
    }

    private void applyAndPublish() {
        apply();
        status = snapshot();
    }

    /** In place of {@link #tick}, once the pool has been given up. It may still have too many open, and lend by the gate. */
    void tidy(Workers workers) {
        pool.gate().read();
        if (resized) {
            pool.capacity().fill();
        }
        if (hasSurplus() || pool.lendsForeign()) {
            networkTask.sendTo(workers.at(monitor.workerGroup()));
        }
    }

    /** Never throws, since other pools have their turn after this one. */
    synchronized void tick(Workers workers, int pools) {
        try {
            pool.watch();
            long now = System.nanoTime();
            if (pool.borrows().takeBorrowed()) {
                pace.noteActive(now);
            }
            if (!pace.tick(now, pools) && !monitor.needsTick()) {
                skipped = true;
                return;
            }
            step();
            failure = null;
            if (monitor.due() || hasSurplus() || pool.lendsForeign()) {
                networkTask.sendTo(workers.at(monitor.workerGroup()));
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
        Sample sample = sample();
        skipped = false;
        if (sample.gate().peak() > 0
                || sample.opening()
                || sample.open() > pool.capacity().size()
                || pool.connecting()) {
            pace.noteActive(System.nanoTime());
        }
        pool.gate().forgetNesting(settings.peakWindow());
        pool.capacity().takeMaximumFromOutside().ifPresent(pool.ownSettings()::maximumWasSet);
        Standing standing = monitor.tick(sample.gate().peak(), controller.adaptive());
        controller.othersIdle(standing.othersIdle());
        controller.step(sample, standing.observed(), pool.started(), standing.answered());
        apply();
        flows = pool.gate().flows();
        shedding.step(onOverload(), sample.connectionTimeout());
        statements.tick(sample.seconds());
        diagnosis.update(sample, controller);
        failover.tick(!controller.advising() && !givenUp, sample.gate().succeeded());
        failover.move().ifPresent(recorder::failedOver);
        recorder.record(sample, verdict(), diagnosis.holding().holders());
        status = snapshot();
        recorder.log(status, sample.seconds());
    }

    private Verdict verdict() {
        return failover.readOnlyServer()
                .map(server -> Verdict.readOnly(
                        server,
                        controller.advising(),
                        monitor.standing().sessionsHidden().isEmpty()))
                .orElseGet(diagnosis::verdict);
    }

    private PoolStatus snapshot() {
        Target target = controller.target();
        return new PoolStatus(
                controller.mode(),
                pool.started(),
                controller.pinned(),
                target.size(),
                target.limit(),
                target.baseline(),
                diagnosis.recommended(controller),
                controller.peak(),
                diagnosis.throughput(),
                controller.observed(),
                controller.plan(),
                findings(),
                controller.trials().curve(),
                verdict(),
                diagnosis.holding().holders(),
                statements.top(),
                shedding.flows(flows),
                monitor.standing().fleet(),
                controller.history().entries(),
                recorder.incidents());
    }

    /** Callers wait without a timeout while the pool starts or is suspended, so that is no overload. */
    private Shedding.Action onOverload() {
        if (!settings.shed() || !controller.settled() || pool.paused()) {
            return Shedding.Action.NONE;
        }
        return controller.adaptive()
                ? Shedding.Action.REFUSE
                : controller.advising() ? Shedding.Action.COUNT : Shedding.Action.NONE;
    }

    private WaitListener.@Nullable End watchWait() {
        Consumer<Boolean> served = shedding.waitBegan();
        return served == null ? null : failure -> served.accept(failure == null);
    }

    private List<Finding> findings() {
        List<Finding> findings = new ArrayList<>(controller.plan().findings());
        monitor.standing().finding().ifPresent(findings::add);
        if (failure != null) {
            findings.add(failure);
        }
        if (!controller.advising() && pool.metersMissGate()) {
            findings.add(new Finding(
                    "METERS_MISS_GATE",
                    "This JVM or this version of HikariCP keeps the starter out of a private field, so figures that"
                            + " HikariCP exports leave out those who wait at the gate.",
                    "Alert on poolsizing.waiting. On Java 26 or later, you can instead start the JVM with"
                            + " --enable-final-field-mutation=ALL-UNNAMED."));
        }
        findings.addAll(diagnosis.findings(controller));
        findings.addAll(otherFindings.get());
        return List.copyOf(findings);
    }

    private Sample sample() {
        GateReading reading = pool.gate().read();
        if (reading.peak() > 0) {
            // Nobody borrowed during the ticks that were skipped, so that time is no part of any wait.
            reading = skipped ? reading.lasting(pace.tickSeconds()) : reading;
        }
        return new Sample(
                monitor.clockMillis(),
                reading,
                reading.waiting() + (controller.advising() ? pool.waitingInside() : 0),
                pool.capacity().open(),
                pool.capacity().opening(),
                pool.connectionTimeout());
    }

    private void apply() {
        resized |= !controller.advising();
        if (!resized || givenUp) {
            return;
        }
        Target target = controller.target();
        boolean empty = controller.adaptive() && monitor.standing().closes();
        int keptOpen = controller.adaptive() && monitor.standing().opensOnDemand() ? 0 : target.keptOpen();
        pool.resize(
                new Capacity.Sizes(
                        Math.max(target.size(), keptOpen), keptOpen, controller.lends(), controller.recentPeak()),
                target.gate());
        if (empty && pool.gate().admitted() == 0) {
            pool.capacity().closeAll(); // not on a worker, since they may all be waiting for the slots that this frees
        }
    }

    private void failSafe(Throwable cause) {
        boolean first = failure == null;
        failure = new Finding(
                "TUNER_FAILED",
                "Tuning failed with " + cause.getClass().getName() + ". The pool works on, without trials.",
                "Report the stack trace from the log.");
        if (first) {
            LOG.warn("Pool '" + name + "' cannot be tuned, and works on without trials until it can", cause);
        }
        standDown();
    }

    private boolean hasSurplus() {
        return resized && pool.capacity().hasSurplus();
    }

    private void useNetwork() {
        try {
            if (pool.lendsForeign()) {
                pool.reclaimForeign();
            }
            if (hasSurplus()) {
                pool.capacity().closeSurplus();
            }
            if (!givenUp && monitor.due()) {
                monitor.run();
            }
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
        }
    }
}
