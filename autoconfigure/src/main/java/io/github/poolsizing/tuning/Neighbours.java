package io.github.poolsizing.tuning;

import java.util.Collection;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the pools of one application that share a server, and so split its budget. */
final class Neighbours {

    private static final Pattern HOSTS = Pattern.compile("//(?:[^/@]*@)?([^/?;]+)");

    /**
     * Where a pool connects to.
     *
     * @param hosts as in its URL
     * @param identity as the server gave it
     */
    record Place(@Nullable String hosts, @Nullable String identity) {

        static Place of(@Nullable String jdbcUrl, @Nullable String identity) {
            Matcher hosts = HOSTS.matcher(String.valueOf(jdbcUrl));
            return new Place(hosts.find() ? hosts.group(1) : null, identity);
        }

        boolean sameServerAs(Place other) {
            boolean sameHosts = hosts != null && hosts.equals(other.hosts);
            if (identity == null || other.identity == null) {
                return sameHosts;
            }
            // One host with two identities has restarted since one pool asked. A list of hosts may lead to two servers.
            return identity.equals(other.identity) || (hosts != null && sameHosts && !hosts.contains(","));
        }
    }

    private Neighbours() {}

    /** Call whenever a pool is added or removed. */
    static void introduce(Collection<PoolTuner> tuners) {
        List<Survey> all = tuners.stream().map(PoolTuner::survey).toList();
        for (Survey survey : all) {
            survey.livesBeside(
                    all.stream().filter(other -> !other.equals(survey)).toList());
        }
    }
}
