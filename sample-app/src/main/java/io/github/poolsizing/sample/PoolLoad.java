package io.github.poolsizing.sample;

import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.atomic.LongAdder;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** One run of a workload against the application's own pool, and its tally. */
final class PoolLoad implements Load {

    private final DataSource pool;
    private final Workload workload;
    private final int threads;
    private final int seconds;
    private final LongAdder completed = new LongAdder();
    private final LongAdder failed = new LongAdder();
    private final ClosedLoop loop;
    private volatile @Nullable String lastFailure;

    PoolLoad(DataSource pool, Workload workload, int threads, int seconds) {
        this.pool = pool;
        this.workload = workload;
        this.threads = threads;
        this.seconds = seconds;
        this.loop = new ClosedLoop(threads, Duration.ofSeconds(seconds), this::request);
    }

    @Override
    public Status status() {
        return new Status(
                workload.toString(), threads, seconds, loop.isRunning(), completed.sum(), 0, failed.sum(), lastFailure);
    }

    @Override
    public void stop() throws InterruptedException {
        loop.stop();
    }

    private void request() {
        try {
            workload.run(pool);
            completed.increment();
        } catch (SQLException e) {
            lastFailure = e.getMessage();
            failed.increment();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
