package io.github.poolsizing.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class SampleSizingTest {

    @Test
    void endpointReportsThePool() {
        try (RunningSample sample = new RunningSample("--poolsizing.database.cores=2")) {
            await().untilAsserted(() -> {
                JsonNode pool = sample.get("/actuator/poolsizing").at("/pools/dataSource");
                assertThat(pool.at("/state").asString()).isEqualTo("running");
                assertThat(pool.at("/size/current").asInt()).isEqualTo(4);
                assertThat(pool.at("/size/ceiling").asInt()).isEqualTo(43);
                assertThat(sample.database().connections()).isEqualTo(4);
            });
        }
    }

    /** Flyway holds more than one connection at a time, so a plain pool of 1 would never get this far. */
    @ParameterizedTest
    @ValueSource(strings = {"--poolsizing.min-size=1 --poolsizing.database.cores=500m", "--poolsizing.max-size=1"})
    void migratesAndServesWhenTheSizeComesToOne(String arguments) {
        try (RunningSample sample = new RunningSample(arguments.split(" "))) {
            assertThat(sample.get("/accounts/7").get("id").asInt()).isEqualTo(7);
            await().atMost(Duration.ofSeconds(30)).untilAsserted(() -> {
                JsonNode pool = sample.get("/actuator/poolsizing/dataSource");
                assertThat(pool.at("/size/current").asInt()).isEqualTo(1);
                assertThat(sample.database().connections()).isEqualTo(1);
            });
        }
    }
}
