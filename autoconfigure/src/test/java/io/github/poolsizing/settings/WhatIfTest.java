package io.github.poolsizing.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.poolsizing.sizing.Amount;
import io.github.poolsizing.sizing.Scenario;
import java.math.BigDecimal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WhatIfTest {

    @Test
    void readsValuesAsTheSettingsDo() {
        assertThat(WhatIf.read(" 20", "3500m", "500 ", null))
                .isEqualTo(new Scenario(20, new BigDecimal("3.5"), 500, null));
    }

    @ParameterizedTest
    @ValueSource(strings = {"25%", "25 %", "25", " 25 "})
    void aShareNeedsNoPercentSign(String share) {
        assertThat(WhatIf.read(null, null, null, share).share()).isEqualTo(Amount.percent(25));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0   |      |       |      | replicas is below 1. Set it to a whole number from 1 to 100000.
            2.5 |      |       |      | replicas is not written as a whole number.
                | 3500 |       |      | databaseCores looks like millicores
                |      | 1,000 |      | maxConnections has a comma
                |      |       | 0.25 | share has no percent sign: did you mean 25%? Set it to
                |      |       | 1    | share has no percent sign: did you mean 100%?
                |      |       | 0    | share leaves this service nothing.
                |      |       | 150  | share is above 100.
                |      |       | half | share is not a number.
            """)
    void saysWhatIsWrongAndWhatToWrite(String replicas, String cores, String limit, String share, String message) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> WhatIf.read(replicas, cores, limit, share))
                .withMessageStartingWith(message);
    }
}
