package io.github.poolsizing.gate;

/**
 * How many callers an overloaded flow may have. Its latest requests beyond that are refused.
 *
 * @param waiting the most that may wait
 * @param inAll the most that may wait or hold a connection
 * @param reason a sentence for those who are refused
 */
public record FlowQuota(int waiting, int inAll, String reason) {}
