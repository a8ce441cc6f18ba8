package io.github.poolsizing.gate;

/**
 * One flow at a gate. Times are in seconds.
 *
 * @param key equal in all readings of one flow
 * @param ofRequests whether its callers are web requests that may be refused early
 * @param held its threads that hold a connection now
 * @param waiting its first borrows that wait now
 * @param arrived those that have come to the queue so far
 * @param served those that have left it with a turn
 * @param longestWait the longest since the previous reading, with the time in the web server's backlog
 * @param share its part of the connection time, over the last few seconds in which callers queued
 * @param meanWait of those that have left the queue lately, other than by a refusal
 * @param wouldRefuse requests that met the rule for a refusal at a gate that only counts
 */
public record FlowReading(
        Object key,
        boolean ofRequests,
        int held,
        int waiting,
        long arrived,
        long served,
        double longestWait,
        double share,
        double meanWait,
        long refused,
        long wouldRefuse) {

    public String name() {
        return Flow.name(key);
    }
}
