package io.github.poolsizing.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SampleOverloadTest {

    @ParameterizedTest
    @CsvSource({"slow-route, /statements", "overload, /audits"})
    void theLoadIsRefusedAndItsRouteIsNamed(String workload, String route) {
        try (RunningSample sample = new RunningSample("--server.tomcat.threads.max=60", "--poolsizing.max-size=12")) {
            sample.post("/load", "{\"workload\": \"%s\", \"seconds\": 30}".formatted(workload));

            await().atMost(Duration.ofSeconds(25))
                    .untilAsserted(() -> assertThat(sample.get("/actuator/poolsizing/dataSource")
                                    .at("/verdict/message")
                                    .asString())
                            .contains("refused early", route));
            assertThat(sample.get("/load").get("refused").asLong()).isPositive();
            assertThat(sample.get("/load").get("failed").asLong()).isZero();
        }
    }
}
