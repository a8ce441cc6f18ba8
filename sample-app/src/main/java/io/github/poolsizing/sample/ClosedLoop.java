package io.github.poolsizing.sample;

import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** Threads that each send the next request as soon as the last is answered, for a limited time. */
public final class ClosedLoop {

    private final ExecutorService workers;
    private volatile boolean stopped;

    public ClosedLoop(int threads, Duration limit, Runnable request) {
        long start = System.nanoTime();
        workers = Executors.newFixedThreadPool(threads, new CustomizableThreadFactory("load-"));
        for (int i = 0; i < threads; i++) {
            workers.execute(() -> {
                while (!stopped && System.nanoTime() - start < limit.toNanos()) {
                    request.run();
                }
            });
        }
        workers.shutdown();
    }

    public boolean isRunning() {
        return !workers.isTerminated();
    }

    /** Stops early, and waits for the requests under way: a little longer than a borrow may take by default. */
    public void stop() throws InterruptedException {
        stopped = true;
        if (!workers.awaitTermination(35, TimeUnit.SECONDS)) {
            workers.shutdownNow();
        }
    }
}
