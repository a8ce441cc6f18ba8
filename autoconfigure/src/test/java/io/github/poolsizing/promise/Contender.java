package io.github.poolsizing.promise;

import io.github.poolsizing.fixture.App;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** A way to run the pool. The test and the benchmark compare those with the starter with {@link #PLAIN}. */
enum Contender {
    PLAIN("poolsizing.enabled=false"),
    STARTER,
    /** Plain HikariCP behind a bulkhead, both tuned by hand for the scenario. */
    BULKHEAD("poolsizing.enabled=false"),
    ADVISE("poolsizing.mode=advise");

    private final List<String> properties;

    Contender(String... properties) {
        this.properties = List.of(properties);
    }

    static List<Contender> challengers() {
        return Arrays.stream(values()).filter(Contender::hasStarter).toList();
    }

    boolean hasStarter() {
        return this == STARTER || this == ADVISE;
    }

    String[] properties(Scenario scenario) {
        List<String> all = new ArrayList<>(properties);
        if (hasStarter()) {
            all.addAll(scenario.settings());
        }
        if (this != STARTER) {
            all.add("spring.datasource.hikari.maximum-pool-size=" + fixedSize(scenario));
        }
        if (this == BULKHEAD) {
            all.add("bulkhead.path=" + scenario.bulkhead().path());
            all.add("bulkhead.permits=" + scenario.bulkhead().permits());
        }
        return all.toArray(String[]::new);
    }

    /** How many connections the pool keeps open while it is idle. */
    int idleSize(App app, Scenario scenario) {
        return hasStarter() ? app.report().size().current() : fixedSize(scenario);
    }

    private int fixedSize(Scenario scenario) {
        return this == BULKHEAD ? scenario.bulkhead().poolSize() : scenario.plainSize();
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
