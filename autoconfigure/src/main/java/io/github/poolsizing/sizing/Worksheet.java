package io.github.poolsizing.sizing;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;

/** Collects the explanation and the findings as the arithmetic goes, so that the words cannot drift from it. */
final class Worksheet {

    private final List<String> lines = new ArrayList<>();
    private final List<Finding> findings = new ArrayList<>();

    @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency on Error Prone.
    void explain(String format, Object... values) {
        lines.add(String.format(format, values));
    }

    void find(String code, String message, String action) {
        findings.add(new Finding(code, message, action));
    }

    List<String> lines() {
        return List.copyOf(lines);
    }

    List<Finding> findings() {
        return List.copyOf(findings);
    }

    static String count(long number, String noun) {
        return count(BigDecimal.valueOf(number), noun);
    }

    static String count(BigDecimal number, String noun) {
        String digits = number.stripTrailingZeros().toPlainString();
        return digits + " " + noun + (digits.equals("1") ? "" : "s");
    }

    /** The share as a factor, left out where it is the whole. */
    static String times(Amount share) {
        return share.of(BigDecimal.ONE).compareTo(BigDecimal.ONE) == 0 ? "" : " x " + share + " share";
    }
}
