package io.github.poolsizing.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.web.client.RestClient;
import tools.jackson.databind.JsonNode;

/** A real Prometheus on a free port of 127.0.0.1. */
final class Prometheus implements AutoCloseable {

    private static final Pattern LISTENING = Pattern.compile("Listening on\" address=(127\\.0\\.0\\.1:[1-9]\\d*)");

    private final Process process;
    private final RestClient client;

    /** Keeps its data and its log beside the configuration. */
    Prometheus(Path configuration) throws IOException {
        Path log = configuration.resolveSibling("prometheus.log");
        process = new ProcessBuilder(
                        find("prometheus"),
                        "--config.file=" + configuration,
                        "--storage.tsdb.path=" + configuration.resolveSibling("data"),
                        "--web.listen-address=127.0.0.1:0")
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
        await().atMost(Duration.ofMinutes(1)).until(() -> !process.isAlive() || isReady(Files.readString(log)));
        String output = Files.readString(log);
        Matcher listening = LISTENING.matcher(output);
        assertThat(process.isAlive() && listening.find()).as(output).isTrue();
        client = RestClient.create("http://" + listening.group(1) + "/api/v1");
    }

    private static boolean isReady(String log) {
        return log.contains("Server is ready") && LISTENING.matcher(log).find();
    }

    /** Without the program the test is skipped, or fails where {@code REQUIRE_TEST_SERVERS} is set. */
    static String find(String program) {
        Optional<Path> found = Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .map(directory -> Path.of(directory, program))
                .filter(Files::isExecutable)
                .findFirst();
        String reason = program + " is not installed (on Debian: apt-get install prometheus)";
        if (found.isEmpty() && System.getenv("REQUIRE_TEST_SERVERS") != null) {
            throw new IllegalStateException(reason);
        }
        assumeTrue(found.isPresent(), reason);
        return found.orElseThrow().toString();
    }

    /** Fails with the output unless promtool succeeds. */
    static void promtool(Path scratch, String... arguments) throws IOException, InterruptedException {
        Path log = Files.createTempFile(scratch, "promtool", ".log");
        List<String> command =
                Stream.concat(Stream.of(find("promtool")), Stream.of(arguments)).toList();
        Process promtool = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            boolean passed = promtool.waitFor(2, TimeUnit.MINUTES) && promtool.exitValue() == 0;
            assertThat(passed).as("%s%n%s", command, Files.readString(log)).isTrue();
        } finally {
            promtool.destroyForcibly();
        }
    }

    /** Each has its labels as {@code metric}. The time is 30 s ahead, so that a subquery's step has seen a sample. */
    List<JsonNode> query(String query) {
        long time = Instant.now().plusSeconds(30).getEpochSecond();
        return get("/query?query={query}&time={time}", query, time)
                .get("result")
                .valueStream()
                .toList();
    }

    JsonNode get(String path, Object... variables) {
        return client.get().uri(path, variables).retrieve().body(JsonNode.class).get("data");
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
