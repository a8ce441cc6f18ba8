package io.github.poolsizing.settings;

import java.math.BigDecimal;

/** Reads the parameters of a what-if question by the rules of the settings that they stand in for. */
public final class WhatIf {

    private WhatIf() {}

    /** Throws an {@link IllegalArgumentException} whose message is fit for the caller. */
    public static int replicas(String text) {
        return parse("replicas", Key.REPLICAS.format(), text);
    }

    /** Throws an {@link IllegalArgumentException} whose message is fit for the caller. */
    public static BigDecimal databaseCores(String text) {
        return parse("databaseCores", Key.DATABASE_CORES.format(), text);
    }

    private static <T> T parse(String name, Format<T> format, String text) {
        try {
            return format.parser().apply(text.strip());
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    name + " " + e.getMessage() + ". Set it to " + format.expected() + ".", e);
        }
    }
}
