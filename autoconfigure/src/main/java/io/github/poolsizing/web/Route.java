package io.github.poolsizing.web;

import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/** A handler as a flow. Its name comes from the application's code and mappings, never from what a client sent. */
final class Route {

    private final Object handler;
    private final @Nullable Object pattern;

    /** {@code handler} is a method or a class. */
    Route(Object handler, @Nullable Object pattern) {
        this.handler = handler;
        this.pattern = pattern;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Route route && handler.equals(route.handler);
    }

    @Override
    public int hashCode() {
        return handler.hashCode();
    }

    @Override
    public String toString() {
        String code = handler instanceof Method method
                ? method.getDeclaringClass().getSimpleName() + "." + method.getName()
                : ((Class<?>) handler).getName().replaceFirst(".*\\.", "").replaceFirst("\\$\\$.*", "");
        return pattern == null ? code : pattern + " (" + code + ")";
    }
}
