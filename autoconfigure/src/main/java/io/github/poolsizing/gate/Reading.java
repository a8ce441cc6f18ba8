package io.github.poolsizing.gate;

import java.util.List;

/**
 * What a gate saw since its previous reading.
 *
 * @param ages seconds for which each connection that is out has been held
 * @param waiting callers in the queue now
 * @param peak the most callers admitted at once
 * @param queued callers that had to wait
 * @param returned connections given back
 * @param failed those of them whose last statement failed
 * @param meanHold seconds for which they were held on average
 * @param weightedHold the same with each hold weighted by its length: what a connection is typically busy with
 */
public record Reading(
        List<Double> ages,
        int waiting,
        int peak,
        long queued,
        long returned,
        long failed,
        double meanHold,
        double weightedHold) {}
