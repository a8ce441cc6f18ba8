package io.github.poolsizing.tuning;

import io.github.poolsizing.diagnosis.Holder;
import io.github.poolsizing.diagnosis.Verdict;
import io.github.poolsizing.overload.Shedding;
import io.github.poolsizing.sizing.Finding;
import io.github.poolsizing.sizing.Input;
import io.github.poolsizing.sizing.Mode;
import io.github.poolsizing.sizing.Plan;
import java.util.List;
import java.util.SortedMap;

/**
 * Where one pool stands.
 *
 * @param peak the most connections out at once within the peak window
 * @param throughput successful borrows per second, over the last few seconds
 * @param findings the plan's and those of the running pool
 * @param curve throughput by connections in SQL
 */
public record PoolStatus(
        Input<Mode> mode,
        boolean started,
        boolean pinned,
        int size,
        int limit,
        int baseline,
        int recommended,
        int peak,
        double throughput,
        Plan plan,
        List<Finding> findings,
        SortedMap<Integer, Double> curve,
        Verdict verdict,
        List<Holder> holders,
        List<Shedding.FlowState> flows) {}
