package io.github.poolsizing.settings;

import java.util.Locale;
import java.util.regex.Pattern;

/**
 * One value as the user wrote it.
 *
 * @param name in Boot's reading, as in {@code poolsizing.max.size} for {@code POOLSIZING_MAX_SIZE}
 * @param value with placeholders resolved and without surrounding spaces or quotes; never empty
 * @param source where it was written, in plain words
 * @param variable whether that is an environment variable
 */
record Property(String name, String value, String source, boolean variable) {

    private static final Pattern PUNCTUATION = Pattern.compile("[^\\p{L}\\p{N}]");
    private static final Pattern HIDDEN = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

    /** What all spellings of a name share: its letters and digits, in lower case. */
    static String uniform(String name) {
        return PUNCTUATION.matcher(name).replaceAll("").toLowerCase(Locale.ROOT);
    }

    /** Escapes what could start a new line in a log, or could not be seen there. */
    static String printable(String text) {
        return HIDDEN.matcher(text)
                .replaceAll(match -> "\\\\u%04x".formatted(match.group().codePointAt(0)));
    }
}
