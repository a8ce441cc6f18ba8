package io.github.poolsizing.sample.benchmark;

import io.github.poolsizing.sample.Workload;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Replicas on one database. Each thread stays with one of them, so that a slow replica cannot stall the others. */
final class Fleet implements Pool {

    static final int REPLICAS = 4;

    private final List<Pool> replicas;
    private final ThreadLocal<Pool> own;

    Fleet(Supplier<Pool> replica) {
        replicas = Stream.generate(replica).limit(REPLICAS).toList();
        AtomicInteger next = new AtomicInteger();
        own = ThreadLocal.withInitial(() -> replicas.get(next.getAndIncrement() % REPLICAS));
    }

    @Override
    public void serve(Workload workload) throws SQLException, InterruptedException {
        own.get().serve(workload);
    }

    @Override
    public int size() {
        return replicas.stream().mapToInt(Pool::size).sum();
    }

    @Override
    public List<String> explanation() {
        return IntStream.range(0, REPLICAS)
                .boxed()
                .flatMap(i -> replicas.get(i).explanation().stream().map(line -> "replica " + (i + 1) + ": " + line))
                .toList();
    }

    @Override
    public void close() {
        replicas.forEach(Pool::close);
    }
}
