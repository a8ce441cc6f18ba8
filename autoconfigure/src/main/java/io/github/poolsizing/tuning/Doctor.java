package io.github.poolsizing.tuning;

import com.zaxxer.hikari.HikariDataSource;
import io.github.poolsizing.control.Sample;
import io.github.poolsizing.diagnosis.Advice;
import io.github.poolsizing.diagnosis.Evidence;
import io.github.poolsizing.diagnosis.HolderSampler;
import io.github.poolsizing.diagnosis.Holding;
import io.github.poolsizing.diagnosis.Verdict;
import io.github.poolsizing.diagnosis.Verdicts;
import io.github.poolsizing.gate.Family;
import io.github.poolsizing.hikari.GatedPool;
import io.github.poolsizing.sizing.Declared;
import io.github.poolsizing.sizing.Finding;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Keeps one pool's verdict, holders and findings on settings up to date. */
final class Doctor {

    private static final Log LOG = LogFactory.getLog(Doctor.class);

    private static final Duration EVERY = Duration.ofMillis(250);

    /** Examinations in a row that must disagree with the verdict before it changes, so that it does not flicker. */
    private static final int CONFIRMATIONS = 4;

    private final String name;
    private final GatedPool pool;
    private final PoolSettings settings;
    private final Survey survey;
    private final Symptoms symptoms;
    private final HolderSampler sampler;
    private final Advice advice;

    private Verdict verdict = Verdict.NOT_STARTED;
    private Holding holding = Holding.NONE;
    private Duration sinceExamination = Duration.ZERO;
    private int disagreeing;
    private boolean warm;

    Doctor(String name, GatedPool pool, PoolSettings settings, Survey survey) {
        this.name = name;
        this.pool = pool;
        this.settings = settings;
        this.survey = survey;
        this.symptoms = new Symptoms(pool, survey);
        this.sampler = new HolderSampler(pool.gate());
        this.advice = new Advice(settings.prefix());
    }

    Verdict verdict() {
        return verdict;
    }

    Holding holding() {
        return holding;
    }

    double throughput() {
        return symptoms.throughput();
    }

    Set<Family> parents() {
        return sampler.parents();
    }

    void update(Sample sample, Steering steering) {
        symptoms.update(sample);
        sampler.tick(sample.elapsed(), symptoms.stalled());
        sinceExamination = sinceExamination.plus(sample.elapsed());
        if (sinceExamination.compareTo(EVERY) < 0) {
            return;
        }
        sinceExamination = Duration.ZERO;
        holding = sampler.holding();
        warm |= steering.settled() && sample.open() >= pool.dataSource().getMinimumIdle();
        Verdict found = Verdicts.of(new Evidence(
                steering.evidence(), symptoms.use(sample, warm, steering.peak()), symptoms.database(), holding));
        conclude(found.code() == Verdict.Code.WARMING_UP && !pool.started() ? Verdict.NOT_STARTED : found);
        pool.explainTimeoutsWith(verdict.code() + ": " + verdict.message()
                + holding.holders().stream()
                        .findFirst()
                        .map(top -> " Top holder: " + top.site() + " (" + top.doing() + ").")
                        .orElse(""));
    }

    List<Finding> findings(Steering steering) {
        List<Finding> findings = new ArrayList<>();
        HikariDataSource source = pool.dataSource();
        Declared declared = settings.declared();
        if (steering.advising() && steering.settled()) {
            int size = steering.target().size();
            steering.replicasUnderLimit()
                    .flatMap(replicas ->
                            advice.fixedSize(size, replicas, steering.plan().ceiling()))
                    .ifPresent(findings::add);
            advice.recommendedSize(size, steering.recommended(), steering.calm())
                    .ifPresent(findings::add);
        }
        int threads = declared.maxThreads().orElse(Math.max(1, symptoms.mostCallers()));
        advice.nesting(
                        holding,
                        pool.gate().nesting(),
                        threads,
                        declared.connectionsPerThread().orElse(1))
                .ifPresent(findings::add);
        if (settings.openInView()) {
            advice.openInView(holding, symptoms.holdMillis()).ifPresent(findings::add);
        }
        survey.serverIdleTimeout()
                .flatMap(timeout -> advice.lifetime(Duration.ofMillis(source.getMaxLifetime()), timeout))
                .ifPresent(findings::add);
        if (source.getMinimumIdle() == 0) {
            advice.coldConnects(symptoms.coldWait()).ifPresent(findings::add);
        }
        advice.leakDetection(holding, Duration.ofMillis(source.getLeakDetectionThreshold()))
                .ifPresent(findings::add);
        return findings;
    }

    private void conclude(Verdict found) {
        if (found.code() == verdict.code()) {
            verdict = found;
            disagreeing = 0;
        } else if (++disagreeing >= CONFIRMATIONS) {
            verdict = found;
            disagreeing = 0;
            String line = "Pool '" + name + "' is now " + found.code() + ": " + found.message() + " " + found.action();
            switch (found.code()) {
                case LEAK, POOL_LOCKED, CANNOT_CONNECT, SERVER_FULL -> LOG.warn(line);
                default -> LOG.info(line);
            }
        }
    }
}
