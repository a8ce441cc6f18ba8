package io.github.poolsizing.checks;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** A value for each route or group of threads. Those beyond the bound share one. */
final class PerFlow<T> {

    static final int MOST = 2000;

    private final Map<Object, T> values = new ConcurrentHashMap<>();
    private final Supplier<T> create;
    private final T shared;

    PerFlow(Supplier<T> create) {
        this.create = create;
        this.shared = create.get();
    }

    T of(Object flow) {
        T value = values.get(flow);
        if (value != null) {
            return value;
        }
        return values.size() < MOST ? values.computeIfAbsent(flow, unused -> create.get()) : shared;
    }
}
