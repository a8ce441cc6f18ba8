package io.github.poolsizing.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The simulated database answers to fixed sizes as the real one does in the manual, so that it flatters nothing. */
class CalibrationTest {

    @ParameterizedTest
    @MethodSource("io.github.poolsizing.simulation.SearchTest#benchmarked")
    void aSimulatedSweepMatchesTheMeasuredOne(Load load) throws IOException {
        List<String> section = Files.readAllLines(Path.of("../docs/benchmarks.md")).stream()
                .dropWhile(line -> !line.equals("### Fixed sizes"))
                .toList();
        List<String> sizes = row(section, "Size");
        List<String> measured = row(section, "`" + load.name() + "`");
        Sweep simulated = Sweep.of(load);

        int best = sizes.size() - 1;
        assertThat(best).isGreaterThan(5);
        assertThat(simulated.throughput().get(simulated.bestSize()))
                .isCloseTo(Double.parseDouble(measured.get(best).replace(",", "")), withinPercentage(25));
        for (int i = 0; i < best; i++) {
            assertThat(simulated.share(Integer.parseInt(sizes.get(i))))
                    .as("size %s", sizes.get(i))
                    .isCloseTo(Double.parseDouble(measured.get(i)), within(0.15));
        }
    }

    private static List<String> row(List<String> lines, String title) {
        String row = lines.stream()
                .filter(line -> line.startsWith("| " + title + " |"))
                .findFirst()
                .orElseThrow();
        return Stream.of(row.split("\\|")).skip(2).map(String::strip).toList();
    }
}
