package io.github.poolsizing.sizing;

/** Rule-of-thumb ranges for the starting size. */
public enum Workload {
    /** 3 to 5 connections. */
    LIGHT(3, 5),
    /** 5 to 10 connections. */
    WEB_API(5, 10),
    /** 10 to 20 connections. */
    WORKER(10, 20);

    final int least;
    final int most;

    Workload(int least, int most) {
        this.least = least;
        this.most = most;
    }
}
