package io.github.poolsizing.diagnosis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.acme.orders.Orders;
import io.github.poolsizing.fixture.App;
import io.github.poolsizing.fixture.Crowd;
import io.github.poolsizing.fixture.Database;
import io.github.poolsizing.fixture.Library;
import io.github.poolsizing.fixture.Postgres;
import java.sql.SQLException;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.WebApplicationType;

class HibernateTest {

    private final Database database = Postgres.shared().newDatabase();

    @AfterEach
    void dropDatabase() {
        database.close();
    }

    static Stream<Arguments> nesting() {
        return Stream.of(
                Arguments.of("REQUIRES_NEW", 2, (Consumer<Orders>) orders -> orders.nest(2)),
                Arguments.of("an after-commit listener", 2, (Consumer<Orders>) Orders::place),
                Arguments.of("a table id generator", 2, (Consumer<Orders>) Orders::issueTicket),
                Arguments.of("three levels", 3, (Consumer<Orders>) orders -> orders.nest(3)));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("nesting")
    void twoHundredThreadsNestUndeclaredUnderACeilingOfSix(String way, int depth, Consumer<Orders> request)
            throws SQLException {
        try (App app = start(WebApplicationType.NONE, "poolsizing.max-size=6")) {
            // A listener's transaction begins before any of its code runs, so its caller is named.
            String place = way.contains("listener") ? getClass().getName() : "com.acme.orders.Orders";
            Orders orders = app.context().getBean(Orders.class);

            Crowd crowd = Crowd.of(200, 3, () -> request.accept(orders)).finish();

            assertThat(crowd.failures()).as(way).isEmpty();
            assertThat(app.usage().timeouts()).isZero();
            assertThat(database.connections()).isLessThanOrEqualTo(6);
            await().untilAsserted(() -> assertThat(app.report().findings())
                    .anyMatch(finding ->
                            finding.message().contains("up to " + depth + " connections at once, as in " + place)));
        }
    }

    @Test
    void aSlowCallUnderOpenInViewIsNamedUntilThatIsTurnedOff() throws SQLException {
        try (App app = start(WebApplicationType.SERVLET, "poolsizing.max-size=6");
                Crowd buyers = Crowd.of(8, () -> app.get("/pay"))) {
            await().atMost(Duration.ofSeconds(15)).until(() -> app.findings().contains("OPEN_IN_VIEW"));
            buyers.awaitDone(100);
            assertThat(app.status().holders().get(0))
                    .extracting(Holder::site, Holder::doing)
                    .containsExactly("com.acme.orders.Orders$Checkout.pay", "com.acme.Bank.charge");
        }
        try (App app = start(WebApplicationType.SERVLET, "spring.jpa.open-in-view=false");
                Crowd buyers = Crowd.of(8, () -> app.get("/pay"))) {
            buyers.awaitDone(100);
            assertThat(app.findings()).doesNotContain("OPEN_IN_VIEW");
            assertThat(app.status().holders())
                    .noneMatch(holder -> holder.doing().equals("com.acme.Bank.charge"));
        }
    }

    private App start(WebApplicationType type, String setting) throws SQLException {
        return App.start(App.builder()
                        .web(type)
                        .sources(Orders.class)
                        .properties(database.properties())
                        .properties(
                                Library.JPA.on(),
                                "spring.jpa.hibernate.ddl-auto=update",
                                "poolsizing.database.cores=4",
                                setting))
                .warm();
    }
}
