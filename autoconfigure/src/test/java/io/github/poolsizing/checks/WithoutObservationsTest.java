package io.github.poolsizing.checks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.acme.checks.Checkout;
import com.acme.checks.Partner;
import io.github.poolsizing.fixture.App;
import io.micrometer.observation.ObservationRegistry;
import org.junit.jupiter.api.Test;

class WithoutObservationsTest {

    @Test
    void clientsFromBootsBuildersAreSeenWithNoRegistry() {
        try (App app = App.start(
                App.builder()
                        .sources(Checkout.class, Partner.class)
                        .properties(
                                "poolsizing.checks.mode=fail",
                                "spring.datasource.url=jdbc:h2:mem:checks-unobserved",
                                "spring.autoconfigure.exclude="
                                        + "org.springframework.boot.actuate.autoconfigure.observation.ObservationAutoConfiguration,"
                                        + "org.springframework.boot.micrometer.observation.autoconfigure.ObservationAutoConfiguration"))) {
            assertThat(app.context().getBeanNamesForType(ObservationRegistry.class))
                    .isEmpty();
            Partner partner = app.context().getBean(Partner.class);

            for (Partner.Client client : Partner.Client.values()) {
                partner.call(client);
                assertThatThrownBy(() -> app.context().getBean(Checkout.class).pay(client))
                        .isInstanceOf(CheckFailedException.class);
            }
            assertThat(partner.calls()).isEqualTo(3);
        }
    }
}
