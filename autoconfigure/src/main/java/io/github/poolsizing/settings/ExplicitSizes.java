package io.github.poolsizing.settings;

import com.zaxxer.hikari.HikariDataSource;
import io.github.poolsizing.sizing.Input;
import io.github.poolsizing.sizing.Sizing;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Tells the sizes that the user gave a pool from those that HikariCP filled in, which its getters cannot. */
final class ExplicitSizes {

    private final PropertyReader reader;
    private final HikariDataSource pool;
    private final @Nullable String prefix;

    ExplicitSizes(PropertyReader reader, HikariDataSource pool, @Nullable String prefix) {
        this.reader = reader;
        this.pool = pool;
        this.prefix = prefix;
    }

    Input<Integer> maximumPoolSize() {
        int size = pool.getMaximumPoolSize();
        return input("maximum-pool-size", size, size != Sizing.HIKARI_DEFAULT, written -> written == size);
    }

    Input<Integer> minimumIdle() {
        int idle = pool.getMinimumIdle();
        // At start, HikariCP replaces an unset value, and one above the maximum, with the maximum.
        boolean maybeCopied = pool.getHikariPoolMXBean() != null && idle == pool.getMaximumPoolSize();
        return input(
                "minimum-idle",
                idle,
                idle >= 0 && !maybeCopied,
                written -> maybeCopied ? written >= idle : written == idle);
    }

    private Input<Integer> input(String key, int value, boolean surelySet, IntPredicate explainsValue) {
        return candidates(key).stream()
                .filter(property ->
                        property.value().matches("\\d{1,9}") && explainsValue.test(Integer.parseInt(property.value())))
                .findFirst()
                .map(property -> Input.of(value, property.source()))
                .orElseGet(() -> surelySet ? Input.of(value, key + " set in code") : Input.unknown("not set"));
    }

    /**
     * A pool without a prefix may have been built from a HikariConfig that was bound under any prefix. Wrongly leaving
     * a pool alone is the smaller harm, so every prefix counts unless it plainly describes another pool.
     */
    private List<Property> candidates(String key) {
        if (prefix != null) {
            return reader.get(prefix + "." + key).stream().toList();
        }
        Pattern ending = Pattern.compile("(?i)(^|\\.)" + key.replace("-", "[-_.]?") + "$");
        return reader.find(ending.asPredicate(), List.of()).stream()
                .filter(property -> reader.get(property.name()).equals(Optional.of(property)))
                .filter(property -> {
                    String itsPrefix = ending.matcher(property.name()).replaceFirst("$1");
                    return agrees(itsPrefix + "jdbc-url", pool.getJdbcUrl())
                            && agrees(itsPrefix + "pool-name", pool.getPoolName());
                })
                .toList();
    }

    private boolean agrees(String name, @Nullable String actual) {
        return reader.get(name).map(property -> property.value().equals(actual)).orElse(true);
    }
}
