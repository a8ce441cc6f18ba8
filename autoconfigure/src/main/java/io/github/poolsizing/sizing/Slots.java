package io.github.poolsizing.sizing;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * How full a server was at a census. A declared limit plays no part, since nothing says whose connections it counts.
 *
 * @param free slots that nobody holds, the reserve included
 * @param left slots that other clients leave to this service, the reserve included
 * @param limit the one with the fewest free, in plain words
 */
public record Slots(int free, int left, int reserve, String limit) {

    /** Empty where the server has told of no limit. */
    public static Optional<Slots> of(Declared declared, Server server, Occupancy occupancy) {
        List<Limit> limits = Limit.of(server);
        int left = limits.stream().mapToInt(each -> each.left(occupancy)).min().orElse(0);
        int usable =
                Limit.of(server, declared).stream().mapToInt(Limit::slots).min().orElse(0);
        return limits.stream()
                .min(Comparator.comparingInt(each -> each.free(occupancy)))
                .map(tightest -> new Slots(
                        Math.max(0, tightest.free(occupancy)),
                        Math.max(0, left),
                        Ceiling.reserve(declared, usable),
                        tightest.describe()));
    }

    /** The lowest limit in plain words, for when there is no census to say which is the fullest. */
    public static String lowestLimit(Declared declared, Server server) {
        return Limit.of(server, declared).stream()
                .min(Comparator.comparingInt(Limit::slots))
                .map(Limit::describe)
                .orElse("a limit that is neither declared nor readable");
    }

    /** Slots that pools may grow into. */
    public int spare() {
        return Math.max(0, free - reserve);
    }
}
