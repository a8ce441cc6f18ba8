package io.github.poolsizing.database;

import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.zip.CRC32;

/**
 * The mark by which replicas recognise each other's connections, as in {@code orders [ps:e52ffdee:0b1c77d2]}. Service
 * and instance are hashed, so that any name gives a mark that is short and safe in an SQL literal.
 */
record Tag(String service, String instance) {

    private static final String ANY_MARK = " ?\\[ps:[0-9a-f]{8}:[0-9a-f]{8}]";

    /** The start of the mark, which all replicas of the service share. */
    String servicePrefix() {
        return "[ps:" + hash(service) + ":";
    }

    String mark() {
        return servicePrefix() + hash(instance) + "]";
    }

    /** As much of {@code name} as fits, then the mark, in at most {@code length} ASCII characters. */
    String label(String name, int length) {
        // A pool whose configuration was copied from another's already carries a mark.
        String readable = name.replaceAll(ANY_MARK, "").replaceAll("[^ -~]", "?");
        String mark = " " + mark();
        return (readable.substring(0, Math.min(readable.length(), length - mark.length())) + mark).strip();
    }

    private static String hash(String text) {
        CRC32 crc = new CRC32();
        crc.update(text.getBytes(StandardCharsets.UTF_8));
        return HexFormat.of().toHexDigits((int) crc.getValue());
    }
}
