package io.github.poolsizing.promise;

import io.github.poolsizing.fixture.App;
import io.github.poolsizing.promise.Answer.Status;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A fixed schedule of HTTP requests. Each is sent when it is due, whether or not earlier ones were answered. */
record Traffic(List<Request> requests) implements Load {

    /** A request that fails or is refused is sent again at once, this many times. */
    record Request(Duration due, String path, int retries) {

        Request(Duration due, String path) {
            this(due, path, 0);
        }
    }

    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    /** Random arrivals. The path is the seed, so the schedule is the same in every run. */
    static Traffic poisson(double perSecond, Duration length, String path) {
        Random random = new Random(path.hashCode());
        List<Request> requests = new ArrayList<>();
        Duration due = Duration.ZERO;
        while (due.compareTo(length) < 0) {
            requests.add(new Request(due, path));
            due = due.plusNanos((long) (-Math.log(1 - random.nextDouble()) / perSecond * 1e9));
        }
        return new Traffic(requests);
    }

    static Traffic bursts(int count, int size, Duration period, String path) {
        List<Request> requests = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            requests.addAll(Collections.nCopies(size, new Request(period.multipliedBy(i), path)));
        }
        return new Traffic(requests);
    }

    static Traffic burst(int size, String path) {
        return bursts(1, size, Duration.ZERO, path);
    }

    static Traffic once(String path) {
        return burst(1, path);
    }

    Traffic after(Duration delay) {
        return new Traffic(requests.stream()
                .map(request -> new Request(request.due().plus(delay), request.path(), request.retries()))
                .toList());
    }

    Traffic retried(int times) {
        return new Traffic(requests.stream()
                .map(request -> new Request(request.due(), request.path(), times))
                .toList());
    }

    Traffic and(Traffic other) {
        return new Traffic(Stream.concat(requests.stream(), other.requests.stream())
                .sorted(Comparator.comparing(Request::due))
                .toList());
    }

    @Override
    public List<CompletableFuture<Answer>> send(App app) throws InterruptedException {
        List<CompletableFuture<Answer>> answers = new ArrayList<>();
        long start = System.nanoTime();
        for (Request request : requests) {
            long due = start + request.due().toNanos();
            TimeUnit.NANOSECONDS.sleep(due - System.nanoTime());
            answers.add(send(app, request, due, request.retries()));
        }
        return answers;
    }

    static CompletableFuture<Answer> send(App app, Request request, long due, int retries) {
        HttpRequest http = app.request(request.path()).timeout(PATIENCE).build();
        return CLIENT.sendAsync(http, HttpResponse.BodyHandlers.ofString())
                .handle((response, failure) -> answer(request, due, response, failure))
                .thenCompose(answer ->
                        retries > 0 && answer.status() != Status.SERVED && answer.status() != Status.UNANSWERED
                                ? send(app, request, due, retries - 1)
                                : CompletableFuture.completedFuture(answer));
    }

    private static Answer answer(Request request, long due, HttpResponse<String> response, Throwable failure) {
        Duration latency = Duration.ofNanos(System.nanoTime() - due);
        if (failure != null) {
            return new Answer(request.path(), Status.UNANSWERED, request.due(), latency, failure.toString());
        }
        boolean refused = response.statusCode() == 503
                && response.headers().firstValue("Retry-After").isPresent();
        Status status = refused ? Status.REFUSED : response.statusCode() == 200 ? Status.SERVED : Status.FAILED;
        return new Answer(request.path(), status, request.due(), latency, response.body());
    }
}
