package io.github.poolsizing.settings;

import io.github.poolsizing.sizing.Amount;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.core.convert.ConversionException;

/**
 * A kind of value.
 *
 * @param expected what to write, to follow "Set it to"
 * @param parser throws an {@link IllegalArgumentException} whose message completes "..., which"
 */
record Format<T>(String expected, Function<String, T> parser) {

    private static final Pattern NUMBER = Pattern.compile("[+-]?(\\d+|\\d*\\.\\d+)");
    private static final BigDecimal MOST_CORES = BigDecimal.valueOf(10_000);
    private static final int MOST_COUNT = 100_000;

    static Format<Boolean> flag() {
        return new Format<>("true or false", text -> convert(text, Boolean.class, "is neither true nor false"));
    }

    static <E extends Enum<E>> Format<E> choice(Class<E> type, String expected) {
        return new Format<>(expected, text -> convert(text, type, "is not one of the choices"));
    }

    static Format<Integer> count(int least, int most) {
        return new Format<>("a whole number from " + least + " to " + most, text -> whole(text, least, most));
    }

    static Format<BigDecimal> cores() {
        return new Format<>("a number of cores such as 8 or 0.5, or of millicores such as 3500m", Format::parseCores);
    }

    static Format<Amount> share() {
        return new Format<>(
                "a percentage above 0% and up to 100%, such as 25%",
                text -> {
                    Amount share = percent(text, 100);
                    require(share.value().signum() > 0, "leaves this service nothing");
                    return share;
                });
    }

    static Format<Amount> percentage(int most) {
        return new Format<>("a percentage from 0% to " + most + "%, such as 25%", text -> percent(text, most));
    }

    static Format<Amount> percentageOrCount(int mostPercent) {
        return new Format<>(
                "a percentage from 0% to " + mostPercent + "%, such as 25%, or a whole number such as 2",
                text -> text.endsWith("%") || text.contains(".")
                        ? percent(text, mostPercent)
                        : Amount.count(whole(text, 0, MOST_COUNT)));
    }

    static Format<Duration> duration() {
        return new Format<>("a duration with its unit, such as 90s, 15m or 2h", text -> {
            // Boot would take a bare 15 for milliseconds.
            require(!NUMBER.matcher(text).matches(), "has no unit");
            Duration duration =
                    convert(text.replaceFirst("(?<=\\d) +(?=\\D)", ""), Duration.class, "is not a duration");
            require(duration.compareTo(Duration.ofMillis(1)) >= 0, "is too short");
            require(duration.toDays() <= 365, "is longer than a year");
            return duration;
        });
    }

    private static BigDecimal parseCores(String text) {
        boolean milli = text.endsWith("m");
        BigDecimal cores = milli ? number(withoutUnit(text)).movePointLeft(3) : number(text);
        require(cores.signum() > 0, "is not above 0");
        require(milli || !looksLikeMillicores(cores), "looks like millicores without their unit: write " + text + "m");
        require(cores.compareTo(MOST_CORES) <= 0, "is above " + MOST_CORES + " cores");
        return new BigDecimal(cores.stripTrailingZeros().toPlainString());
    }

    /** Large machines have 128, 192 or 448 cores, while Kubernetes quantities run 100, 250, 500, 2000. */
    private static boolean looksLikeMillicores(BigDecimal cores) {
        double value = cores.doubleValue();
        return value >= 1000 || (value >= 100 && value % 8 != 0) || value % 100 == 0;
    }

    private static Amount percent(String text, int most) {
        if (!text.endsWith("%")) {
            BigDecimal bare = number(text);
            require(bare.signum() >= 0, "is negative");
            BigDecimal meant = bare.compareTo(BigDecimal.ONE) <= 0 ? bare.movePointRight(2) : bare;
            throw new IllegalArgumentException("has no percent sign: did you mean " + new Amount(meant, true) + "?");
        }
        return new Amount(within(number(withoutUnit(text)), 0, most), true);
    }

    private static int whole(String text, int least, int most) {
        BigDecimal number = number(text);
        // Not even 1.000, which is a thousand in much of the world.
        require(number.scale() == 0, "is not written as a whole number");
        return within(number, least, most).intValueExact();
    }

    private static BigDecimal within(BigDecimal number, int least, int most) {
        require(number.compareTo(BigDecimal.valueOf(least)) >= 0, "is below " + least);
        require(number.compareTo(BigDecimal.valueOf(most)) <= 0, "is above " + most);
        return number;
    }

    private static BigDecimal number(String text) {
        require(
                !text.matches("[\\d.]*,[\\d,.]+"),
                "has a comma: write decimals with a point and thousands with no mark");
        require(NUMBER.matcher(text).matches(), "is not a number");
        return new BigDecimal(text);
    }

    private static String withoutUnit(String text) {
        return text.substring(0, text.length() - 1).strip();
    }

    private static <V> V convert(String text, Class<V> type, String otherwise) {
        try {
            V value = ApplicationConversionService.getSharedInstance().convert(text, type);
            if (value == null) {
                throw new IllegalArgumentException(otherwise);
            }
            return value;
        } catch (ConversionException e) {
            throw new IllegalArgumentException(otherwise, e);
        }
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
