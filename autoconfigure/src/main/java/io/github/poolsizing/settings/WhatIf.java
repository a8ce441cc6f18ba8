package io.github.poolsizing.settings;

import io.github.poolsizing.sizing.Amount;
import io.github.poolsizing.sizing.Scenario;
import java.math.BigDecimal;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.convert.ConversionException;

/** Reads what-if parameters as settings. The message of an {@link IllegalArgumentException} is fit for the caller. */
public final class WhatIf {

    private WhatIf() {}

    /** Null stands for a parameter that was not given. */
    public static Scenario read(
            @Nullable String replicas,
            @Nullable String databaseCores,
            @Nullable String maxConnections,
            @Nullable String share) {
        return new Scenario(
                parameter("replicas", "replicas.count", replicas, Converters::whole),
                parameter(
                        "databaseCores",
                        "database.cores",
                        databaseCores,
                        text -> Converters.cores(text).value()),
                parameter("maxConnections", "database.max-connections", maxConnections, Converters::whole),
                parameter("share", "database.share", share, WhatIf::share));
    }

    /** A percent sign is awkward in a URL, so it may be left out where the number cannot be meant as a fraction. */
    private static Amount share(String text) {
        Amount amount = Objects.requireNonNull(Converters.SERVICE.convert(text, Amount.class));
        return amount.value().compareTo(BigDecimal.ONE) > 0 || amount.value().signum() == 0
                ? new Amount(amount.value(), true)
                : amount;
    }

    private static <T> @Nullable T parameter(
            String name, String key, @Nullable String text, Function<String, T> converter) {
        if (text == null) {
            return null;
        }
        try {
            return Converters.checkBounds(key, converter.apply(text.strip()));
        } catch (IllegalArgumentException | ConversionException e) {
            String fault =
                    name + " " + NestedExceptionUtils.getMostSpecificCause(e).getMessage();
            throw new IllegalArgumentException(
                    fault + (fault.endsWith("?") ? "" : ".") + " Set it to " + Converters.expected(key) + ".", e);
        }
    }
}
