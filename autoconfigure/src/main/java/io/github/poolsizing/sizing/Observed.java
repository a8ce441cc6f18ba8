package io.github.poolsizing.sizing;

/**
 * What was learned about one pool at run time.
 *
 * @param replicas instances of this service that are connected to the server
 * @param connectionsPerThread the deepest nesting of borrows seen, at least 1
 * @param poolsOnServer pools of this JVM that share the server, this one included
 */
public record Observed(Server server, Input<Integer> replicas, int connectionsPerThread, int poolsOnServer) {}
