package io.github.poolsizing.diagnosis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.poolsizing.diagnosis.Rig.Mode;
import io.github.poolsizing.diagnosis.Verdict.Code;
import io.github.poolsizing.fixture.Crowd;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
class HoldersTest {

    @ParameterizedTest
    @EnumSource
    void theHolderIsNamedInTheReportTheLogAndATimeout(Mode mode, CapturedOutput log) throws Exception {
        try (Rig rig = new Rig()) {
            Cause.SLOW_PARTNER.bringAbout(rig, mode);
            rig.awaitOnly(Code.HELD_OUTSIDE_SQL);

            Holder top = rig.app.status().holders().get(0);
            assertThat(top.site()).isEqualTo("com.acme.Shop.pay");
            assertThat(top.doing()).isEqualTo("com.acme.Bank.charge");
            assertThat(top.outsideSql()).isGreaterThan(0.7);
            assertThat(top.frees()).isBetween(2.0, 6.5);
            assertThat(log.getOut()).containsOnlyOnce("is now HELD_OUTSIDE_SQL");

            Crowd late = rig.load(20, rig.shop::pay);
            await().until(() -> !late.failures().isEmpty());
            assertThat(late.failures().get(0))
                    .isExactlyInstanceOf(SQLTransientConnectionException.class)
                    .hasMessageMatching(
                            "\\S+ - Connection is not available, request timed out after \\d+ms \\(total=.*")
                    .hasMessageContaining("HELD_OUTSIDE_SQL")
                    .hasMessageContaining("Top holder: com.acme.Shop.pay (com.acme.Bank.charge)");
        }
    }

    @Test
    void theHoldersOwnCallComesBeforeTheInnermost() throws SQLException {
        try (Rig rig = new Rig()) {
            rig.start(Mode.ADAPTIVE.size(6)).load(12, rig.shop::payPartner);

            assertThat(rig.awaitOnly(Code.HELD_OUTSIDE_SQL).action())
                    .isEqualTo("Give the connection back in com.acme.Shop.payPartner before com.acme.Shop.callPartner,"
                            + " which spends the time in com.acme.Bank.charge.");
            assertThat(rig.app.status().holders().get(0).doing())
                    .isEqualTo("com.acme.Shop.callPartner > com.acme.Bank.charge");
        }
    }
}
