package io.github.poolsizing.sample;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What the repository ships for Prometheus and Grafana. */
final class MonitoringFiles {

    static final Path ALERTS = Path.of("../monitoring/alerts.yml");
    static final Path ALERT_TESTS = Path.of("../monitoring/alerts.test.yml");
    static final Path DASHBOARD = Path.of("../monitoring/dashboard.json");
    static final Path MANUAL = Path.of("../docs/monitoring.md");

    private MonitoringFiles() {}

    static List<JsonNode> alerts() {
        return yaml(read(ALERTS)).findParents("alert");
    }

    static JsonNode alert(String name) {
        return alerts().stream()
                .filter(alert -> alert.get("alert").asString().equals(name))
                .findFirst()
                .orElseThrow();
    }

    static JsonNode dashboard() {
        return JsonMapper.shared().readTree(read(DASHBOARD));
    }

    static List<String> blocksOfTheManual(String language) {
        return all("(?s)```" + language + "\\R(.*?)```", read(MANUAL));
    }

    /** The first group of each match. */
    static List<String> all(String regex, String text) {
        return Pattern.compile(regex)
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .toList();
    }

    static JsonNode yaml(String text) {
        return JsonMapper.shared().valueToTree(new Yaml().load(text));
    }

    static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
