package io.github.poolsizing.tuning;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class TickerTest {

    private final Ticker ticker = new Ticker();
    private final AtomicInteger ticks = new AtomicInteger();

    @AfterEach
    void stop() {
        ticker.stop();
    }

    @Test
    void aFailureEndsNeitherTheThreadNorTheOtherReviews() {
        AtomicInteger reviews = new AtomicInteger();
        ticker.start(TickerTest::fail, workers -> fail(), List.of(TickerTest::fail, reviews::incrementAndGet));

        await().until(() -> reviews.get() > 1);
    }

    @Test
    void onlyAStopEndsIt() {
        AtomicReference<Thread> thread = new AtomicReference<>();
        ticker.start(
                OptionalLong::empty,
                workers -> {
                    thread.set(Thread.currentThread());
                    ticks.incrementAndGet();
                },
                List.of());
        await().until(() -> ticks.get() > 0);
        thread.get().interrupt();
        int before = ticks.get();
        await().until(() -> ticks.get() > before + 2);
        assertThat(thread.get().isInterrupted()).isFalse();

        ticker.stop();

        await().until(() -> !thread.get().isAlive());
    }

    private static OptionalLong fail() {
        throw new IllegalStateException("a bug");
    }
}
