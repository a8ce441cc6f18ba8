package io.github.poolsizing.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;
import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.anyInt;
import static org.mockito.Mockito.doThrow;
import static org.mockito.Mockito.mock;

import io.github.poolsizing.fixture.App;
import io.github.poolsizing.fixture.Database;
import io.github.poolsizing.fixture.H2;
import io.github.poolsizing.fixture.Postgres;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.support.GenericApplicationContext;

/** H2 stands for a database without a dialect. */
class DatabaseLimitsReaderTest {

    private static final DatabaseLimitsReader BY_QUERY = connection -> {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery("select 200, 10")) {
            row.next();
            return Optional.of(new DatabaseLimits(row.getInt(1), row.getDouble(2)));
        }
    };

    @Test
    void theFirstAnswerSizesThePoolAndIsExplained() throws SQLException {
        try (App app = start(H2.builder("poolsizing.replicas.count=2"), connection -> Optional.empty(), BY_QUERY)) {
            app.warm();

            await().untilAsserted(() -> {
                assertThat(app.report().size().formula()).isEqualTo(10); // 2 x 10 cores / 2 replicas
                assertThat(app.report().size().ceiling()).isEqualTo(45); // (200 - 10%) / 2 / 2 replicas
            });
            assertThat(app.report().inputs().get("databaseCores").value()).hasToString("10");
            assertThat(app.report().inputs().get("serverLimit").source()).contains("DatabaseLimitsReader");
            assertThat(app.findings()).doesNotContain("LIMIT_UNKNOWN", "DATABASE_CORES_UNKNOWN");
        }
    }

    @Test
    void aReaderThatFailsIsReportedAndAskedAgain() throws SQLException {
        AtomicBoolean broken = new AtomicBoolean(true);
        DatabaseLimitsReader reader = connection -> Optional.of(new DatabaseLimits(broken.get() ? 0 : 200, null));
        try (App app = start(H2.builder(), reader)) {
            app.execute("select 1");
            await().until(() -> app.findings().contains("PROBE_FAILED"));

            broken.set(false);

            await().untilAsserted(() -> {
                app.execute("select 1");
                assertThat(app.findings())
                        .contains("DATABASE_CORES_UNKNOWN", "REPLICAS_UNKNOWN")
                        .doesNotContain("PROBE_FAILED", "LIMIT_UNKNOWN");
            });
        }
    }

    @Test
    void theDriverNeedsNoNetworkTimeout() throws SQLException {
        try (App app =
                start(H2.builder("spring.datasource.driver-class-name=" + OldDriver.class.getName()), BY_QUERY)) {
            app.warm();

            await().untilAsserted(() ->
                    assertThat(app.report().inputs().get("serverLimit").value()).isEqualTo(200));
            assertThat(app.findings()).doesNotContain("PROBE_FAILED");
        }
    }

    /** Answers with the SQLSTATE for which HikariCP evicts a connection. */
    public static class OldDriver extends org.h2.Driver {
        @Override
        public Connection connect(String url, Properties info) throws SQLException {
            Connection connection = mock(Connection.class, delegatesTo(super.connect(url, info)));
            SQLException unsupported = new SQLFeatureNotSupportedException("No network timeout", "0A000");
            doThrow(unsupported).when(connection).getNetworkTimeout();
            doThrow(unsupported).when(connection).setNetworkTimeout(any(), anyInt());
            return connection;
        }
    }

    @Test
    void aDatabaseWithADialectIsReadByThat() throws SQLException {
        try (Database database = Postgres.shared().newDatabase();
                App app = start(App.builder().properties(database.properties()), BY_QUERY)) {
            assertThat(app.warm().report().inputs().get("serverLimit").value()).isEqualTo(100);
        }
    }

    @ParameterizedTest
    @CsvSource({"0,,maxConnections", "-1,,maxConnections", ",0,cores", ",NaN,cores", ",Infinity,cores"})
    void aFigureThatCannotBeIsRefusedByName(Integer maxConnections, Double cores, String name) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new DatabaseLimits(maxConnections, cores))
                .withMessageStartingWith(name);
    }

    private static App start(SpringApplicationBuilder builder, DatabaseLimitsReader... readers) {
        return App.start(builder.initializers((GenericApplicationContext context) -> {
            for (int i = 0; i < readers.length; i++) {
                DatabaseLimitsReader reader = readers[i];
                context.registerBean("reader" + i, DatabaseLimitsReader.class, () -> reader);
            }
        }));
    }
}
