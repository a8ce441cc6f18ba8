package io.github.poolsizing.promise;

import com.acme.service.Outbox;
import io.github.poolsizing.fixture.App;
import io.github.poolsizing.promise.Answer.Status;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Closes the application with entries in its outbox. Each flush counts as a request. */
record ShutdownFlushes(int count) implements Load {

    @Override
    public List<CompletableFuture<Answer>> send(App app) {
        Outbox outbox = app.context().getBean(Outbox.class);
        long start = System.nanoTime();
        List<CompletableFuture<Answer>> answers = Stream.generate(outbox::add)
                .limit(count)
                .map(flush -> flush.handle((took, failure) -> failure == null
                        ? new Answer("flush", Status.SERVED, Duration.ZERO, took, "flushed")
                        : new Answer("flush", Status.FAILED, Duration.ZERO, since(start), failure.toString())))
                .toList();
        app.close();
        answers.forEach(answer ->
                answer.complete(new Answer("flush", Status.UNANSWERED, Duration.ZERO, since(start), "never flushed")));
        return answers;
    }

    private static Duration since(long start) {
        return Duration.ofNanos(System.nanoTime() - start);
    }
}
