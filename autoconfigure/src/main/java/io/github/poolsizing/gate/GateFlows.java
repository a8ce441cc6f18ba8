package io.github.poolsizing.gate;

import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A gate's flows, for whoever watches them and sets their quotas. */
public final class GateFlows {

    private final Gate gate;
    private final Admission admission;
    private final FlowTable table;
    private final GateStatistics statistics;

    GateFlows(Gate gate, Admission admission, FlowTable table, GateStatistics statistics) {
        this.gate = gate;
        this.admission = admission;
        this.table = table;
        this.statistics = statistics;
    }

    /** Those that were seen while callers queued, or while {@code countHolders} was set. For one reader. */
    public List<FlowReading> read(boolean countHolders) {
        return admission.lockedGet(() -> table.read(countHolders, gate.clock.nanos()));
    }

    /** Sets the quotas by {@link FlowReading#key}. Every other flow has none. */
    public void limit(Map<Object, FlowQuota> quotas) {
        admission.limitFlows(quotas);
    }

    /** Requests that were refused early. */
    public long refused() {
        return statistics.refused.sum();
    }

    /** Requests that met the rule for that while the gate only counted. */
    public long wouldRefuse() {
        return statistics.wouldRefuse.sum();
    }

    /**
     * For a gate that only counts: notes a web request that is about to wait in the pool itself, so that its flow shows
     * in the readings. Returns what to tell whether it got a connection, or null for any other caller.
     */
    public @Nullable Consumer<Boolean> watchWait() {
        Flow request = Flow.current();
        if (request == null) {
            return null;
        }
        Waiter waiter = new Waiter(new Lease(gate.borrower(), 1, Flow.of(request)), gate.clock.nanos(), 0, request);
        admission.locked(() -> {
            admission.enrol(waiter);
            FlowAccount flow = waiter.account();
            flow.inPool.add(waiter);
            if (waiter.refusable && flow.quota != null && flow.inPool.size() > flow.quota.waiting()) {
                flow.wouldRefuse++;
                statistics.wouldRefuse.increment();
            }
        });
        return served -> admission.locked(() -> {
            waiter.account().inPool.remove(waiter);
            waiter.account().waited(waiter, served, gate.clock.nanos());
        });
    }

    long takeReturnedByOthers() {
        return admission.lockedGet(table::takeReturnedByOthers);
    }
}
