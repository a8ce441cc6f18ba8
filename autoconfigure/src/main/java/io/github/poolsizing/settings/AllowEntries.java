package io.github.poolsizing.settings;

import io.github.poolsizing.settings.PropertyReader.Property;
import java.util.Arrays;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the entries of {@code checks.allow}. */
final class AllowEntries {

    private static final Pattern ENTRY = Pattern.compile("([\\w-]+):([\\p{L}\\p{N}_$.]+\\.[\\p{L}\\p{N}_$]+)");

    private AllowEntries() {}

    /** Each value holds one entry, or several with commas between them. */
    static Set<String> read(Stream<Property> values) {
        return values.flatMap(property -> Stream.of(property.value().split(","))
                        .map(String::strip)
                        .filter(entry -> !entry.isEmpty())
                        .map(entry -> parse(entry, property)))
                .collect(Collectors.toUnmodifiableSet());
    }

    private static String parse(String entry, Property property) {
        Matcher parts = ENTRY.matcher(entry);
        if (!parts.matches()) {
            throw malformed(entry, property, "is not a check, a colon and a method with its class");
        }
        return Stream.of(Check.values())
                .filter(check -> Keys.same(check.name(), parts.group(1)))
                .findFirst()
                .orElseThrow(() -> malformed(entry, property, "names none of " + Arrays.toString(Check.values())))
                .entry(parts.group(2));
    }

    private static InvalidSettingException malformed(String entry, Property property, String fault) {
        return new InvalidSettingException(
                "%s has the entry '%s' (%s), which %s.".formatted(property.name(), entry, property.source(), fault),
                "Paste it as the finding or the failure prints it, with no line number, as in "
                        + Check.REMOTE_CALL_WHILE_HOLDING.entry("com.acme.Orders.place") + ".");
    }
}
