package io.github.poolsizing.settings;

import io.github.poolsizing.settings.PropertyReader.Property;
import io.github.poolsizing.sizing.Finding;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** What the user wrote under {@code poolsizing}, with each name checked. */
final class WrittenKeys {

    private static final Log LOG = LogFactory.getLog(Settings.class);

    /** What Kubernetes injects into every pod of a namespace that has a Service named poolsizing or poolsizing-*. */
    private static final String SERVICE_LINK =
            ".*\\.(service\\.host|service\\.port(\\..+)?|port(\\.\\d+\\.(tcp|udp|sctp)(\\.(proto|port|addr))?)?)";

    private final List<Property> properties = new ArrayList<>();
    private final List<Finding> findings = new CopyOnWriteArrayList<>();

    WrittenKeys(PropertyReader reader) {
        List<String> expected =
                Keys.ALL.stream().map(key -> Keys.fullName("", key)).toList();
        for (Property property : reader.list(name -> name.matches("(?i)pool[-_]?sizing\\..+"), expected)
                .toList()) {
            String name = property.name();
            if (Keys.exists(name)) {
                properties.add(property);
            } else if (!property.isVariable() || !name.matches(SERVICE_LINK)) {
                String remedy = "Correct or remove it. The nearest key is " + Keys.nearest(name) + ".";
                reject(property, "no such key", remedy, false);
            }
        }
    }

    /** The value with the highest precedence, under the name that the manual uses. */
    Optional<Property> find(String pool, String key) {
        String wanted = Keys.fullName(pool, key);
        return properties.stream()
                .filter(property -> Keys.same(property.name(), wanted))
                .findFirst()
                .map(found -> new Property(wanted, found.value(), found.source()));
    }

    /** Every value of a key that takes a list, from every source. */
    Stream<Property> findAll(String pool, String key) {
        String wanted = Keys.fullName(pool, key);
        return properties.stream()
                .filter(property -> Keys.same(property.name().replaceFirst("\\.\\d+$", ""), wanted))
                .map(found -> new Property(wanted, found.value(), found.source()));
    }

    /** The pools that have keys, where an empty name stands for all pools. */
    Stream<String> pools() {
        return properties.stream().map(property -> Keys.pool(property.name())).distinct();
    }

    /** A live view, since the names of pools are checked only after each pool has its settings. */
    List<Finding> findings() {
        return Collections.unmodifiableList(findings);
    }

    void checkPoolNames(Collection<String> pools, boolean moreMayCome) {
        String remedy = pools.isEmpty()
                ? "Remove it: this application has no HikariCP pool."
                : "Remove it, or name one of the pools: " + String.join(", ", new TreeSet<>(pools)) + ".";
        for (Property property : properties) {
            String pool = Keys.pool(property.name());
            if (!pool.isEmpty() && pools.stream().noneMatch(known -> Keys.same(known, pool))) {
                reject(property, "no pool named '" + pool + "'", remedy, moreMayCome);
            }
        }
    }

    /** A variable may belong to another program, so it is only reported. No value is shown, as it may be a secret. */
    private void reject(Property property, String problem, String remedy, boolean mayComeLater) {
        var mistake = new InvalidSettingException("There is " + problem + ": " + property.source() + ".", remedy);
        if (mayComeLater) {
            LOG.warn(mistake.getMessage() + " Ignore this if that pool is created later.");
        } else if (property.isVariable()) {
            findings.add(new Finding("UNKNOWN_VARIABLE", mistake.problem + " It is ignored.", mistake.remedy));
            LOG.warn(mistake.problem + " It is ignored. " + mistake.remedy);
        } else {
            throw mistake;
        }
    }
}
