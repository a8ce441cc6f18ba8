package io.github.poolsizing.overload;

/**
 * The web server's request threads at one instant. Times are in seconds.
 *
 * @param threads the most that it runs, or 0 where it has no bound or is unknown
 * @param backlog requests that wait for one
 * @param pressed how long the backlog has been growing or too long, while the pools' callers took most threads
 * @param oldestWait how long its first request has waited
 * @param expectedWait how long a request that arrives now will wait, at the rate of the last second
 */
public record ServerLoad(
        int threads, int backlog, double pressed, double oldestWait, double expectedWait, Crowding crowding) {

    public static final ServerLoad NONE = new ServerLoad(0, 0, 0, 0, 0, Crowding.NONE);
}
