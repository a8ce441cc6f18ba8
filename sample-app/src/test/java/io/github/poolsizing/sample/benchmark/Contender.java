package io.github.poolsizing.sample.benchmark;

import com.netflix.concurrency.limits.limit.Gradient2Limit;
import com.netflix.concurrency.limits.limit.VegasLimit;
import java.util.Locale;

/** The pools that choose their own size. The peers start at HikariCP's default and may go to the largest size swept. */
enum Contender {
    STARTER,
    FLEXYPOOL,
    VEGAS,
    GRADIENT2;

    static final int FIRST_SIZE = 10;
    static final int LARGEST_SIZE = 90;

    Pool open(Testbed testbed) {
        return switch (this) {
            case STARTER -> new StarterPool(testbed.database());
            case FLEXYPOOL -> new FlexyPool(testbed.hikari(FIRST_SIZE, FIRST_SIZE));
            case VEGAS ->
                new LimitedPool(
                        testbed.hikari(FIRST_SIZE, LARGEST_SIZE),
                        VegasLimit.newBuilder()
                                .initialLimit(FIRST_SIZE)
                                .maxConcurrency(LARGEST_SIZE)
                                .build());
            case GRADIENT2 ->
                new LimitedPool(
                        testbed.hikari(FIRST_SIZE, LARGEST_SIZE),
                        Gradient2Limit.newBuilder()
                                .initialLimit(FIRST_SIZE)
                                .minLimit(2)
                                .maxConcurrency(LARGEST_SIZE)
                                .build());
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
