package io.github.poolsizing.sizing;

import java.math.BigDecimal;
import java.math.RoundingMode;

/** A percentage of something, or a plain count. Decimal, because 10% of 30 must round up to 3 and not to 4. */
public record Amount(BigDecimal value, boolean percent) {

    public static Amount percent(long value) {
        return new Amount(BigDecimal.valueOf(value), true);
    }

    public static Amount count(long value) {
        return new Amount(BigDecimal.valueOf(value), false);
    }

    /** This percentage of {@code whole}, or the count itself. */
    public BigDecimal of(BigDecimal whole) {
        return percent ? whole.multiply(value).movePointLeft(2) : value;
    }

    public int of(int whole, RoundingMode rounding) {
        return of(BigDecimal.valueOf(whole)).setScale(0, rounding).intValueExact();
    }

    @Override
    public String toString() {
        return value.stripTrailingZeros().toPlainString() + (percent ? "%" : "");
    }
}
