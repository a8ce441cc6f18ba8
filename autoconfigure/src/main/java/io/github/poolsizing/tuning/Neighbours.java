package io.github.poolsizing.tuning;

import java.util.Collection;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the pools of one application that share a server, and so split its budget. */
final class Neighbours {

    private static final Pattern HOSTS = Pattern.compile("//(?:[^/@]*@)?([^/?;]+)");

    private Neighbours() {}

    /** Call whenever a pool is added. */
    static void introduce(Collection<PoolTuner> tuners) {
        for (PoolTuner tuner : tuners) {
            String server = server(tuner);
            tuner.survey().sharesServerWith((int) tuners.stream()
                    .filter(other -> server(other).equals(server))
                    .count());
        }
    }

    private static String server(PoolTuner tuner) {
        Matcher hosts = HOSTS.matcher(String.valueOf(tuner.pool().dataSource().getJdbcUrl()));
        return hosts.find() ? hosts.group(1) : tuner.name();
    }
}
