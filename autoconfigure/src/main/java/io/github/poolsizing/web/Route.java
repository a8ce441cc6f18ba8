package io.github.poolsizing.web;

import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/**
 * A handler as a flow. Its name comes from the application's code and mappings, never from what a client sent. Neither
 * part would do alone: controllers inherit methods, and router functions share a class.
 */
record Route(
        Class<?> type, @Nullable Method method, @Nullable Object pattern) {

    @Override
    public String toString() {
        String code = type.getName().replaceFirst(".*\\.", "").replaceFirst("\\$\\$.*", "")
                + (method == null ? "" : "." + method.getName());
        return pattern == null ? code : pattern + " (" + code + ")";
    }
}
