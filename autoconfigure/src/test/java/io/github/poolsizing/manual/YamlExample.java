package io.github.poolsizing.manual;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.github.poolsizing.fixture.App;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.io.FileSystemResource;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;

/**
 * Tries a YAML block of the manual. It is an {@code application.yml} and is started, unless a reader can see that it is
 * another kind of file. Then it is only parsed.
 */
final class YamlExample {

    /** Top-level keys that mark a manifest of Kubernetes, and Prometheus's configuration and rules. */
    private static final Set<String> OTHER_FILES = Set.of("apiVersion", "scrape_configs", "rule_files", "groups");

    /** Any other file says so in its first line, as in {@code # compose.yaml}. */
    private static final Pattern OTHER_NAME = Pattern.compile("# *(?!\\S*application)\\S+\\.ya?ml\\b");

    /** Spring ignores a key that nobody reads, so a misspelt prefix would start. */
    private static final String KNOWN_KEY = "(poolsizing|spring|management|server|logging|app)\\..+";

    private static final Pattern POOL_NAME = Pattern.compile("poolsizing\\.pools(?:\\.?\\[([^]]+)]|\\.([^.]+))\\.");
    private static final String URL = "jdbc:h2:mem:manual";

    private YamlExample() {}

    static void check(ManualPage.Block block, Path directory) {
        try {
            if (isApplicationYaml(block.text())) {
                start(Files.writeString(directory.resolve("application.yml"), block.text()));
            }
        } catch (IOException | SQLException | RuntimeException | AssertionError e) {
            throw new AssertionError(
                    block.place() + ": "
                            + NestedExceptionUtils.getMostSpecificCause(e).getMessage(),
                    e);
        }
    }

    /** Throws unless all of the text parses, with no key twice. */
    static boolean isApplicationYaml(String text) {
        LoaderOptions options = new LoaderOptions();
        options.setAllowDuplicateKeys(false);
        boolean other = OTHER_NAME.matcher(text).lookingAt();
        for (Object document : new Yaml(options).loadAll(text)) {
            other |= document instanceof Map<?, ?> map && OTHER_FILES.stream().anyMatch(map::containsKey);
        }
        return !other;
    }

    private static void start(Path file) throws IOException, SQLException {
        List<PropertySource<?>> documents = new YamlPropertySourceLoader().load("block", new FileSystemResource(file));
        List<String> keys = documents.stream()
                .flatMap(document -> Stream.of(((EnumerablePropertySource<?>) document).getPropertyNames()))
                .toList();
        assertThat(keys)
                .as("keys of an application.yml; begin another kind of file with a comment such as '# compose.yaml'")
                .isNotEmpty()
                .allMatch(key -> key.matches(KNOWN_KEY), KNOWN_KEY);

        // Arguments win over the block, so no example reaches the database that it names, or opens a port.
        List<String> arguments = new ArrayList<>(List.of(
                "--spring.config.location=" + file.toUri(),
                "--spring.main.web-application-type=none",
                "--spring.datasource.url=" + URL,
                "--spring.datasource.hikari.jdbc-url=" + URL,
                "--spring.datasource.driver-class-name=org.h2.Driver",
                "--spring.datasource.username=sa",
                "--spring.datasource.password="));
        String profiles = documents.stream()
                .map(document -> document.getProperty("spring.config.activate.on-profile"))
                .filter(Objects::nonNull)
                .map(Object::toString)
                .filter(profile -> profile.matches("[\\w-]+"))
                .collect(Collectors.joining(","));
        if (!profiles.isEmpty()) {
            arguments.add("--spring.profiles.active=" + profiles);
        }
        SpringApplicationBuilder builder = App.builder()
                .properties("logging.level.io.github.poolsizing=warn")
                .initializers((GenericApplicationContext context) ->
                        namedPools(keys).forEach(name -> addPool(context, name)));
        try (ConfigurableApplicationContext context = builder.run(arguments.toArray(String[]::new));
                Connection connection =
                        context.getBean("dataSource", DataSource.class).getConnection()) {
            assertThat(connection.isValid(5)).isTrue();
        }
    }

    private static Stream<String> namedPools(List<String> keys) {
        return keys.stream()
                .flatMap(key -> POOL_NAME.matcher(key).results())
                .map(match -> Objects.requireNonNullElse(match.group(1), match.group(2)))
                .map(name -> name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", ""))
                .filter(name -> !name.equals("datasource"))
                .distinct();
    }

    /** It is no default candidate, so Boot still makes its own pool beside it. */
    private static void addPool(GenericApplicationContext context, String name) {
        context.registerBean(
                name,
                HikariDataSource.class,
                () -> {
                    HikariDataSource pool = new HikariDataSource();
                    pool.setJdbcUrl(URL);
                    return pool;
                },
                definition -> ((AbstractBeanDefinition) definition).setDefaultCandidate(false));
    }
}
