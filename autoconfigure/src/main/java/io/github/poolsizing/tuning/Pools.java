package io.github.poolsizing.tuning;

import com.zaxxer.hikari.HikariDataSource;
import io.github.poolsizing.hikari.GatedPool;
import io.github.poolsizing.hikari.OwnThread;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The pools of one application, and the threads that tune them: one that never blocks, and up to {@value #WORKERS} for
 * what goes over the network, with at most one errand per pool.
 */
public final class Pools {

    private static final int TICK_MILLIS = 50;
    private static final int WORKERS = 4;

    private final String instance = UUID.randomUUID().toString().substring(0, 8);
    private final Map<String, PoolTuner> tuners = new ConcurrentSkipListMap<>();
    private final Map<String, String> unmanaged = new ConcurrentSkipListMap<>();
    private final List<Consumer<String>> listeners = new CopyOnWriteArrayList<>();
    private @Nullable Threads threads;

    private record Threads(ScheduledExecutorService ticker, ExecutorService workers) {}

    /** Gates a pool and tunes it from now on. Returns what the application must use in its place. */
    public HikariDataSource manage(String name, HikariDataSource source, PoolSettings settings) {
        GatedPool pool = new GatedPool(source);
        PoolTuner tuner = new PoolTuner(name, pool, settings, instance);
        synchronized (this) {
            tuners.put(name, tuner);
            unmanaged.remove(name);
            Neighbours.introduce(managed());
            if (threads != null) {
                tuner.start();
            }
        }
        listeners.forEach(listener -> listener.accept(name));
        return pool.dataSource();
    }

    /** Lists a pool that is left as it is. */
    public void leave(String name, String reason) {
        unmanaged.put(name, reason);
    }

    public Collection<PoolTuner> managed() {
        return tuners.values();
    }

    public Optional<PoolTuner> find(String name) {
        return Optional.ofNullable(tuners.get(name));
    }

    /** Reasons by name. */
    public Map<String, String> unmanaged() {
        return Map.copyOf(unmanaged);
    }

    /** Tells the listener the name of every managed pool, now and as they come. It may hear of one twice. */
    public void onManaged(Consumer<String> listener) {
        listeners.add(listener);
        tuners.keySet().forEach(listener);
    }

    public synchronized void start() {
        if (threads != null) {
            return;
        }
        ThreadPoolExecutor workers = new ThreadPoolExecutor(
                WORKERS,
                WORKERS,
                1,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                task -> new OwnThread(task, "poolsizing-worker"));
        ScheduledExecutorService ticker =
                Executors.newSingleThreadScheduledExecutor(task -> new OwnThread(task, "poolsizing-tuner"));
        threads = new Threads(ticker, workers);
        managed().forEach(PoolTuner::start);
        // A fixed delay rather than a fixed rate, which would answer a pause with a burst of empty samples.
        var unused = ticker.scheduleWithFixedDelay(
                () -> managed().forEach(tuner -> tuner.tick(workers)), 0, TICK_MILLIS, TimeUnit.MILLISECONDS);
    }

    /** The pools keep the size that they have. */
    public synchronized void stop() {
        Threads stopping = threads;
        threads = null;
        if (stopping != null) {
            finish(stopping.ticker);
            finish(stopping.workers);
        }
    }

    public synchronized boolean running() {
        return threads != null;
    }

    /** Lets a query end by itself if it does so promptly, since an interrupt can break its connection. */
    private static void finish(ExecutorService executor) {
        executor.shutdown();
        try {
            if (!executor.awaitTermination(1, TimeUnit.SECONDS)) {
                executor.shutdownNow();
            }
        } catch (InterruptedException e) {
            executor.shutdownNow();
            Thread.currentThread().interrupt();
        }
    }
}
