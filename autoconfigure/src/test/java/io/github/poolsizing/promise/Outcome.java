package io.github.poolsizing.promise;

import io.github.poolsizing.promise.Answer.Status;
import java.time.Duration;
import java.util.List;

/** One contender's result in one scenario. The connections are those of all replicas, counted at the server. */
record Outcome(List<Answer> answers, int mostConnections) {

    int requests() {
        return answers.size();
    }

    /** Includes the unanswered requests. */
    long failures() {
        return requests() - count(Status.SERVED);
    }

    long unanswered() {
        return count(Status.UNANSWERED);
    }

    long refused() {
        return count(Status.REFUSED);
    }

    /** Those with this prefix that were due in this time. */
    Outcome of(String prefix, Duration from, Duration to) {
        return new Outcome(
                answers.stream()
                        .filter(answer -> answer.request().startsWith(prefix))
                        .filter(answer -> answer.due().compareTo(from) >= 0
                                && answer.due().compareTo(to) < 0)
                        .toList(),
                mostConnections);
    }

    Outcome of(String prefix) {
        return of(prefix, Duration.ZERO, Duration.ofDays(1));
    }

    long servedWithin(Duration time) {
        return answers.stream()
                .filter(answer ->
                        answer.status() == Status.SERVED && answer.latency().compareTo(time) <= 0)
                .count();
    }

    /** By nearest rank, over the requests that start with the prefix. With fewer than 100 it is the slowest. */
    Duration p99(String prefix) {
        List<Duration> sorted = answers.stream()
                .filter(answer -> answer.request().startsWith(prefix))
                .map(Answer::latency)
                .sorted()
                .toList();
        return sorted.get((sorted.size() * 99 + 99) / 100 - 1);
    }

    private long count(Status status) {
        return answers.stream().filter(answer -> answer.status() == status).count();
    }

    @Override
    public String toString() {
        String first = answers.stream()
                .filter(answer -> answer.status() != Status.SERVED)
                .map(answer -> ", first with " + answer.detail())
                .findFirst()
                .orElse("");
        return "%d of %d failed on at most %d connections%s".formatted(failures(), requests(), mostConnections, first);
    }
}
