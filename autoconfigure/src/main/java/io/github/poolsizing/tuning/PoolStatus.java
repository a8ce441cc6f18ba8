package io.github.poolsizing.tuning;

import io.github.poolsizing.control.Curve;
import io.github.poolsizing.diagnosis.Holder;
import io.github.poolsizing.diagnosis.Verdict;
import io.github.poolsizing.overload.Shedding;
import io.github.poolsizing.sizing.Finding;
import io.github.poolsizing.sizing.Input;
import io.github.poolsizing.sizing.Mode;
import io.github.poolsizing.sizing.Plan;
import java.util.List;

/**
 * Where one pool stands.
 *
 * @param peak the most connections out at once within the peak window
 * @param throughput successful borrows per second, over the last few seconds
 * @param findings the plan's and those of the running pool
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
        List<Curve.Point> curve,
        Verdict verdict,
        List<Holder> holders,
        List<Shedding.FlowState> flows) {}
