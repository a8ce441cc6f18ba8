package io.github.poolsizing.diagnosis;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What looking at the holders' threads has shown lately.
 *
 * @param samples about how many looks this rests on
 * @param outsideSql the share of all holding in which the connection had nothing to do
 * @param inView the share that requests did outside both SQL and a transaction; 0 unless JPA borrows from this pool
 * @param leaked abandoned connections, or 0 where they are too few to be a leak
 * @param nestingSite a method that borrows while its thread holds a connection
 */
public record Holding(
        List<Holder> holders,
        double samples,
        double outsideSql,
        double inView,
        int leaked,
        @Nullable String leakSite,
        @Nullable String nestingSite,
        Stall stall) {

    public static final Holding NONE = new Holding(List.of(), 0, 0, 0, 0, null, null, Stall.NONE);

    /** What the holders wait for while nothing comes back. */
    public enum Stall {
        NONE,
        ON_CONNECTIONS,
        ON_OTHER_THREADS
    }
}
