package io.github.poolsizing.fleet;

import static org.awaitility.Awaitility.await;

import io.github.poolsizing.fixture.App;
import io.github.poolsizing.fixture.Crowd;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.awaitility.core.ConditionFactory;

/** Replicas of one service, each an application context of its own. */
final class Fleet implements AutoCloseable {

    /** Enough that a larger pool always pays. */
    static final int THREADS = 20;

    private final String[] dataSource;
    private final String[] properties;
    private final List<App> replicas = new ArrayList<>();
    private final Map<App, Crowd> loads = new LinkedHashMap<>();
    private final List<Throwable> failures = new ArrayList<>();

    Fleet(String[] dataSource, String... properties) {
        this.dataSource = dataSource;
        this.properties = properties;
    }

    static ConditionFactory eventually() {
        return await().atMost(Duration.ofMinutes(1));
    }

    static Object input(App app, String name) {
        return app.report().inputs().get(name).value();
    }

    static int ceiling(App app) {
        return app.report().size().ceiling();
    }

    /** A replica whose pool has not started. */
    App add() {
        App app = App.start(App.builder().properties(dataSource).properties(properties));
        replicas.add(app);
        return app;
    }

    Crowd load(App app, String sql) {
        Crowd crowd = Crowd.of(THREADS, () -> app.execute(sql));
        loads.put(app, crowd);
        return crowd;
    }

    /** Returns as soon as the new replica serves requests, or fails to. */
    App arrive(String sql) {
        App app = add();
        Crowd crowd = load(app, sql);
        eventually().until(() -> crowd.done() >= THREADS || !crowd.failures().isEmpty());
        return app;
    }

    void leave(App app) {
        Crowd crowd = loads.remove(app);
        if (crowd != null) {
            List<Throwable> failed = crowd.failures();
            if (!failed.isEmpty()) {
                crowd.interrupt(); // each would wait its turn to fail once more
            }
            crowd.close();
            failures.addAll(failed.isEmpty() ? crowd.failures() : failed);
        }
        replicas.remove(app);
        app.close();
    }

    List<App> replicas() {
        return List.copyOf(replicas);
    }

    /** The failed requests of all replicas, past and present. */
    List<Throwable> failures() {
        List<Throwable> all = new ArrayList<>(failures);
        loads.values().forEach(crowd -> all.addAll(crowd.failures()));
        return all;
    }

    @Override
    public void close() {
        replicas().forEach(this::leave);
    }
}
