package io.github.poolsizing.sizing;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One input of the arithmetic.
 *
 * @param value null when unknown
 * @param source where the value came from, or why there is none
 */
public record Input<T>(@Nullable T value, String source) {

    public static <T> Input<T> of(T value, String source) {
        return new Input<>(value, source);
    }

    public static <T> Input<T> unknown(String why) {
        return new Input<>(null, why);
    }

    public boolean known() {
        return value != null;
    }

    /** The value of an input that is known. */
    public T get() {
        return Objects.requireNonNull(value, source);
    }

    public T orElse(T fallback) {
        return value != null ? value : fallback;
    }
}
