package io.github.poolsizing.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;

class WhatIfTest {

    @Test
    void readsValuesAsTheSettingsDo() {
        assertThat(WhatIf.replicas(" 20")).isEqualTo(20);
        assertThat(WhatIf.databaseCores("3500m")).isEqualByComparingTo("3.5");
    }

    @Test
    void saysWhatIsWrongAndWhatToWrite() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> WhatIf.replicas("0"))
                .withMessage("replicas is below 1. Set it to a whole number from 1 to 100000.");
    }
}
