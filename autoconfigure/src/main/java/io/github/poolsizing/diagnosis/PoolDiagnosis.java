package io.github.poolsizing.diagnosis;

import com.zaxxer.hikari.HikariDataSource;
import io.github.poolsizing.control.PoolController;
import io.github.poolsizing.control.Sample;
import io.github.poolsizing.fleet.DatabaseMonitor;
import io.github.poolsizing.hikari.GatedPool;
import io.github.poolsizing.overload.Shedding;
import io.github.poolsizing.sizing.Declared;
import io.github.poolsizing.sizing.Finding;
import io.github.poolsizing.sizing.PoolSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Keeps one pool's verdict, holders and findings on settings up to date. */
public final class PoolDiagnosis {

    private static final Log LOG = LogFactory.getLog(PoolDiagnosis.class);

    private static final double EVERY_SECONDS = 0.25;

    /** Examinations in a row that must disagree with the verdict before it changes, so that it does not flicker. */
    private static final int CONFIRMATIONS = 4;

    private final String name;
    private final GatedPool pool;
    private final PoolSettings settings;
    private final DatabaseMonitor monitor;
    private final Shedding shedding;
    private final EvidenceCollector collector;
    private final HolderSampler sampler;
    private final Advice advice;

    private Verdict verdict = Verdict.NOT_STARTED;
    private Holding holding = Holding.NONE;
    private double sinceExamination;
    private int disagreeing;
    private boolean warm;

    public PoolDiagnosis(
            String name,
            GatedPool pool,
            PoolSettings settings,
            DatabaseMonitor monitor,
            Shedding shedding,
            ApplicationCode code) {
        this.shedding = shedding;
        this.name = name;
        this.pool = pool;
        this.settings = settings;
        this.monitor = monitor;
        this.collector = new EvidenceCollector(pool, monitor);
        this.sampler = new HolderSampler(pool.gate(), code);
        this.advice = new Advice(settings.prefix());
    }

    public Verdict verdict() {
        return verdict;
    }

    public Holding holding() {
        return holding;
    }

    public double throughput() {
        return collector.throughput();
    }

    public void update(Sample sample, PoolController controller) {
        collector.update(sample);
        sampler.tick(sample.seconds(), collector.stalled());
        sinceExamination += sample.seconds();
        if (sinceExamination < EVERY_SECONDS) {
            return;
        }
        sinceExamination = 0;
        holding = sampler.holding();
        warm |= controller.settled() && sample.open() >= pool.dataSource().getMinimumIdle();
        Verdict found = VerdictRules.of(new Evidence(
                size(controller), collector.use(sample, warm, controller.peak()), collector.database(), holding));
        found = controller.advising() ? found : VerdictRules.refusing(shedding.overloads(), found);
        conclude(found.code() == Verdict.Code.WARMING_UP && !pool.started() ? Verdict.NOT_STARTED : found);
        pool.explainTimeoutsWith(verdict.code() + ": " + verdict.message()
                + holding.holders().stream()
                        .findFirst()
                        .map(top -> " Top holder: " + top.site() + " (" + top.doing() + ").")
                        .orElse(""));
    }

    public List<Finding> findings(PoolController controller) {
        List<Finding> findings = new ArrayList<>(settings.findings());
        HikariDataSource source = pool.dataSource();
        Declared declared = settings.declared();
        if (controller.advising() && controller.settled()) {
            int size = controller.target().size();
            controller
                    .replicasUnderLimit()
                    .flatMap(replicas ->
                            advice.fixedSize(size, replicas, controller.plan().ceiling()))
                    .ifPresent(findings::add);
            advice.recommendedSize(size, controller.recommended(), controller.calm())
                    .ifPresent(findings::add);
        }
        if (controller.advising()) {
            advice.ownSizeKept(settings.ownSize()).ifPresent(findings::add);
            advice.wouldRefuse(shedding.flows()).ifPresent(findings::add);
        } else {
            advice.possibleCap(settings.ownSize(), controller.plan().ceiling()).ifPresent(findings::add);
        }
        int threads = declared.maxThreads().orElse(Math.max(1, collector.mostCallers()));
        advice.nesting(
                        holding,
                        pool.gate().nesting(),
                        threads,
                        declared.connectionsPerThread().orElse(1))
                .ifPresent(findings::add);
        if (settings.openInView()) {
            advice.openInView(holding, collector.holdMillis()).ifPresent(findings::add);
        }
        monitor.serverIdleTimeout()
                .flatMap(timeout -> advice.lifetime(Duration.ofMillis(source.getMaxLifetime()), timeout))
                .ifPresent(findings::add);
        if (source.getMinimumIdle() == 0) {
            advice.coldConnects(collector.coldWait()).ifPresent(findings::add);
        }
        advice.leakDetection(holding, Duration.ofMillis(source.getLeakDetectionThreshold()))
                .ifPresent(findings::add);
        return findings;
    }

    private static Evidence.Size size(PoolController controller) {
        int size = controller.target().size();
        return new Evidence.Size(
                size,
                controller.plan().formula(),
                controller.plan().ceiling(),
                controller.calm() ? controller.recommended() : size,
                controller.adaptive(),
                controller.gain());
    }

    private void conclude(Verdict found) {
        if (found.code() == verdict.code()) {
            verdict = found;
            disagreeing = 0;
        } else if (++disagreeing >= CONFIRMATIONS) {
            verdict = found;
            disagreeing = 0;
            LOG.info("Pool '" + name + "' is now " + found.code() + ": " + found.message() + " " + found.action());
        }
    }
}
