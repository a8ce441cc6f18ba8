package io.github.poolsizing.promise;

import java.time.Duration;

/** What became of one request. The latency counts from when it was due. */
record Answer(String request, Status status, Duration due, Duration latency, String detail) {

    enum Status {
        SERVED,
        /** With 503 and Retry-After. */
        REFUSED,
        FAILED,
        UNANSWERED
    }
}
