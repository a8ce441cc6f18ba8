package io.github.poolsizing.diagnosis;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What looking at the holders' threads has shown lately.
 *
 * @param samples about how many looks this rests on
 * @param inView the share that requests did outside both SQL and a transaction; 0 without open-in-view
 * @param keptByView connections that open-in-view keeps for requests whose handlers have returned
 * @param leaked abandoned connections, or 0 where they are too few to be a leak
 * @param nestingSite a method that borrows while its thread holds a connection
 */
public record Holding(
        List<Holder> holders,
        double samples,
        double inView,
        int keptByView,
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
