package io.github.poolsizing.sample;

import org.jspecify.annotations.Nullable;

/** One run of a workload against the application itself. It ends by itself when its time is up. */
interface Load {

    /**
     * How it is going.
     *
     * @param threads 0 for a load that sends at a fixed rate
     * @param refused answers with 503, which do not count as failed
     */
    record Status(
            String workload,
            int threads,
            int seconds,
            boolean running,
            long completed,
            long refused,
            long failed,
            @Nullable String lastFailure) {}

    Status status();

    void stop() throws InterruptedException;
}
