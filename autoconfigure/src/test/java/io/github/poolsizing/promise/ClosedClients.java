package io.github.poolsizing.promise;

import io.github.poolsizing.fixture.App;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;

/** Clients that each send their next request when the last is answered. */
record ClosedClients(int clients, Duration length, String path) implements Load {

    @Override
    public List<CompletableFuture<Answer>> send(App app) {
        long start = System.nanoTime();
        Queue<Answer> answers = new ConcurrentLinkedQueue<>();
        Stream.generate(() -> loop(app, start, answers)).limit(clients).toList().forEach(CompletableFuture::join);
        return answers.stream().map(CompletableFuture::completedFuture).toList();
    }

    private CompletableFuture<Void> loop(App app, long start, Queue<Answer> answers) {
        long now = System.nanoTime();
        if (now - start > length.toNanos()) {
            return CompletableFuture.completedFuture(null);
        }
        return Traffic.send(app, new Traffic.Request(Duration.ofNanos(now - start), path), now, 0)
                .thenAccept(answers::add)
                .thenComposeAsync(done -> loop(app, start, answers));
    }
}
