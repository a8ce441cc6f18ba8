package io.github.poolsizing.actuate;

import io.github.poolsizing.control.Decision;
import io.github.poolsizing.diagnosis.Verdict;
import io.github.poolsizing.tuning.PoolTuner;
import io.github.poolsizing.tuning.Pools;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.search.Search;
import java.util.function.ToDoubleFunction;

/** The {@code poolsizing.*} meters. They find their pool by name, so that they follow a bean that is created anew. */
public final class PoolSizingMeters implements MeterBinder {

    private final Pools pools;

    public PoolSizingMeters(Pools pools) {
        this.pools = pools;
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        pools.onGone(pool -> Search.in(registry)
                .name(name -> name.startsWith("poolsizing."))
                .tag("pool", pool)
                .meters()
                .forEach(registry::remove));
        pools.onManaged(pool -> {
            if (registry.find("poolsizing.size").tag("pool", pool).gauge() == null) {
                bind(registry, pool);
            }
        });
    }

    private void bind(MeterRegistry registry, String pool) {
        gauge(
                registry,
                pool,
                "size",
                "Connections that the pool keeps open",
                t -> t.status().size());
        gauge(
                registry,
                pool,
                "size.recommended",
                "The size that the starter recommends",
                t -> t.status().recommended());
        gauge(
                registry,
                pool,
                "size.ceiling",
                "The most that this replica may open",
                t -> t.status().plan().ceiling());
        gauge(
                registry,
                pool,
                "size.guaranteed",
                "This pool's even share of the budget",
                t -> t.status().plan().guaranteed());
        gauge(
                registry,
                pool,
                "fleet.most.replicas",
                "The most replicas that fit into the budget",
                t -> t.status()
                        .plan()
                        .budget()
                        .map(budget -> (double) budget.mostReplicas())
                        .orElse(Double.NaN));
        gauge(
                registry,
                pool,
                "saturation",
                "Active connections over the size",
                t -> PoolReport.saturation(t.pool().gate().active(), t.status().size()));
        gauge(
                registry,
                pool,
                "peak",
                "The most connections in use within the peak window",
                t -> t.status().peak());
        gauge(
                registry,
                pool,
                "waiting",
                "Callers waiting for a connection",
                t -> t.pool().waiting());
        gauge(
                registry,
                pool,
                "size.limit",
                "How many may be in SQL at once",
                t -> t.status().limit());
        gauge(
                registry,
                pool,
                "size.baseline",
                "How many are lent whatever their holders do",
                t -> t.status().baseline());
        gauge(
                registry,
                pool,
                "in.sql",
                "Connections that run a statement",
                t -> t.pool().gate().inSql());
        refusals(registry, pool, true, t -> t.pool().gate().refused());
        refusals(registry, pool, false, t -> t.pool().gate().wouldRefuse());
        for (Verdict.Code code : Verdict.Code.values()) {
            Gauge.builder(
                            "poolsizing.verdict",
                            pools,
                            of(pool, t -> t.status().verdict().code() == code ? 1 : 0))
                    .description("1 for the verdict that holds now, 0 for the others")
                    .tags("pool", pool, "code", code.name())
                    .register(registry);
        }
        for (Decision.Cause cause : Decision.Cause.values()) {
            resizes(registry, pool, true, cause);
            resizes(registry, pool, false, cause);
        }
    }

    private void gauge(
            MeterRegistry registry, String pool, String name, String description, ToDoubleFunction<PoolTuner> value) {
        Gauge.builder("poolsizing." + name, pools, of(pool, value))
                .description(description)
                .tag("pool", pool)
                .register(registry);
    }

    private void refusals(MeterRegistry registry, String pool, boolean enforced, ToDoubleFunction<PoolTuner> count) {
        FunctionCounter.builder("poolsizing.refusals", pools, of(pool, count))
                .description("Web requests that were refused early, or in advise mode would have been")
                .tags("pool", pool, "enforced", String.valueOf(enforced))
                .register(registry);
    }

    private void resizes(MeterRegistry registry, String pool, boolean up, Decision.Cause cause) {
        FunctionCounter.builder(
                        "poolsizing.resizes", pools, of(pool, t -> t.history().count(up, cause)))
                .description("Changes of the size or the limit")
                .tags("pool", pool, "direction", up ? "up" : "down", "reason", cause.tag())
                .register(registry);
    }

    private static ToDoubleFunction<Pools> of(String pool, ToDoubleFunction<PoolTuner> value) {
        return pools -> pools.find(pool).map(value::applyAsDouble).orElse(Double.NaN);
    }
}
