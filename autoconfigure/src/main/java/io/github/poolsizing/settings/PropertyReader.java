package io.github.poolsizing.settings;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName.Form;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.boot.origin.PropertySourceOrigin;
import org.springframework.boot.origin.TextResourceOrigin;
import org.springframework.core.env.CommandLinePropertySource;
import org.springframework.core.env.Environment;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** Binds one property source at a time, so that a value keeps its origin and an empty one hides nothing below it. */
final class PropertyReader {

    /** Properties files and Docker's env files keep the quotes that YAML and shells remove. */
    private static final Pattern QUOTED = Pattern.compile("^([\"'])(.*)\\1$");

    private final Environment environment;

    PropertyReader(Environment environment) {
        this.environment = environment;
    }

    /** The value that applies to one name. */
    Optional<Property> get(String name) {
        String uniform = Property.uniform(name);
        return find(other -> Property.uniform(other).equals(uniform), List.of(name)).stream()
                .findFirst();
    }

    /**
     * All values with a wanted name, highest precedence first.
     *
     * @param expected the names to ask of sources that cannot list their own, such as JNDI
     */
    List<Property> find(Predicate<String> wanted, List<String> expected) {
        List<Property> found = new ArrayList<>();
        for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
            Stream<ConfigurationPropertyName> names = source instanceof IterableConfigurationPropertySource iterable
                    ? iterable.stream()
                    : expected.stream().map(name -> ConfigurationPropertyName.adapt(name, '.'));
            names.filter(name -> wanted.test(dotted(name)))
                    .forEach(name -> read(source, name).ifPresent(found::add));
        }
        return found;
    }

    private Optional<Property> read(ConfigurationPropertySource source, ConfigurationPropertyName name) {
        ConfigurationProperty property = source.getConfigurationProperty(name);
        if (property == null) {
            return Optional.empty();
        }
        Binder binder = new Binder(List.of(source), new PropertySourcesPlaceholdersResolver(environment));
        String text = binder.bind(name, Bindable.of(String.class)).orElseGet(() -> "");
        String value = QUOTED.matcher(text.replaceAll("\\h", " ").strip())
                .replaceFirst("$2")
                .strip();
        if (value.isEmpty()) {
            return Optional.empty();
        }
        boolean variable = source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource;
        return Optional.of(new Property(dotted(name), value, Property.printable(describe(property)), variable));
    }

    private static String dotted(ConfigurationPropertyName name) {
        return IntStream.range(0, name.getNumberOfElements())
                .mapToObj(i -> name.getElement(i, Form.ORIGINAL))
                .collect(Collectors.joining("."));
    }

    private static String describe(ConfigurationProperty property) {
        if (!(property.getOrigin() instanceof PropertySourceOrigin origin)) {
            return property.getName().toString();
        }
        String name = origin.getPropertyName();
        if (origin.getPropertySource() instanceof SystemEnvironmentPropertySource) {
            return "environment variable " + name;
        }
        if (origin.getOrigin() instanceof TextResourceOrigin file
                && file.getResource() != null
                && file.getResource().getFilename() != null
                && file.getLocation() != null) {
            return name + " in " + file.getResource().getFilename() + ", line "
                    + (file.getLocation().getLine() + 1);
        }
        String sourceName = origin.getPropertySource().getName();
        return switch (sourceName) {
            case CommandLinePropertySource.COMMAND_LINE_PROPERTY_SOURCE_NAME -> "command-line argument --" + name;
            case StandardEnvironment.SYSTEM_PROPERTIES_PROPERTY_SOURCE_NAME -> "system property " + name;
            // A remote source may be named after its URL, credentials included.
            default -> name + " in " + sourceName.replaceAll("://[^/]*@", "://");
        };
    }
}
