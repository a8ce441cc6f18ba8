package io.github.poolsizing.diagnosis;

import io.github.poolsizing.gate.Lease;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds connections that were abandoned: unused, by a thread that has left the method that borrowed them. Age alone
 * proves nothing, since an export holds one for minutes. Those that open-in-view keeps for an asynchronous request
 * look the same, but come back when it ends. It watches no more leases than are out.
 */
final class Leaks {

    /** A listener or a leader lock is abandoned on purpose, but there are few of those and they do not multiply. */
    static final int SEVERAL = 3;

    private static final double UNUSED_SECONDS = 1;
    private static final double RECHECK_SECONDS = 3;
    private static final double GROWING_SECONDS = 60;
    private static final double TRACING_SECONDS = 15;

    private static final class Watch {
        int uses;
        double unused;
        double sinceCheck = RECHECK_SECONDS;
        boolean abandoned;
        boolean ofView;

        @Nullable
        String site;
    }

    private final Map<Lease, Watch> watched = new HashMap<>();
    private int abandoned;
    private int mostAbandoned;
    private double sinceGrowth = GROWING_SECONDS;

    private int keptByView;

    /** Whether all abandoned connections whose borrow was traced belong to open-in-view. */
    private boolean onlyViews;

    private final ApplicationCode code;
    private final boolean openInView;

    Leaks(ApplicationCode code, boolean openInView) {
        this.openInView = openInView;
        this.code = code;
    }

    void update(List<Lease> out, double seconds) {
        watched.keySet().retainAll(new HashSet<>(out));
        for (Lease lease : out) {
            Watch watch = watched.computeIfAbsent(lease, unused -> new Watch());
            boolean used = watch.uses != lease.uses();
            watch.uses = lease.uses();
            watch.unused = used ? 0 : watch.unused + seconds;
            watch.abandoned &= !used;
            watch.sinceCheck += seconds;
        }
        List<Watch> left =
                watched.values().stream().filter(watch -> watch.abandoned).toList();
        abandoned = left.size();
        onlyViews = left.stream().anyMatch(watch -> watch.ofView)
                && left.stream().allMatch(watch -> watch.ofView || watch.site == null);
        keptByView = (int) left.stream().filter(this::keptByView).count();
        sinceGrowth = abandoned > mostAbandoned ? 0 : sinceGrowth + seconds;
        mostAbandoned = sinceGrowth > 5 * GROWING_SECONDS ? abandoned : Math.max(mostAbandoned, abandoned);
    }

    /** The unused lease whose thread is most overdue for a look. */
    Optional<Lease> suspect() {
        return watched.entrySet().stream()
                .filter(entry -> !entry.getValue().abandoned
                        && entry.getValue().unused > UNUSED_SECONDS
                        && entry.getValue().sinceCheck > RECHECK_SECONDS)
                .max(Comparator.comparingDouble(entry -> entry.getValue().sinceCheck))
                .map(Map.Entry::getKey);
    }

    void examine(Lease lease, Stack now) {
        Watch watch = watched.get(lease);
        if (watch == null) {
            return;
        }
        watch.sinceCheck = 0;
        Throwable borrow = lease.stack();
        if (lease.inStatement() && now.inSql()) {
            return;
        }
        if (borrow != null) {
            Stack then = new Stack(code, borrow.getStackTrace());
            watch.site = then.innermost().orElse(null);
            watch.ofView = openInView && then.inRequest() && then.inSharedEntityManager();
        }
        long heldByThread = watched.entrySet().stream()
                .filter(other -> other.getKey().thread() == lease.thread() && other.getValue().unused > UNUSED_SECONDS)
                .count();
        String site = lease.handedOff() ? null : watch.site;
        boolean movedOn = now.innermost().isEmpty() || (lease.borrowsSince() >= 10 && !now.inTransaction());
        watch.abandoned = heldByThread > SEVERAL || (site != null ? !now.runs(site) : movedOn);
    }

    /** Where a lease was borrowed, if it is abandoned. */
    Optional<String> siteOf(Lease lease) {
        Watch watch = watched.get(lease);
        return watch != null && watch.abandoned
                ? Optional.of(watch.site != null ? watch.site : HolderSampler.UNKNOWN)
                : Optional.empty();
    }

    boolean keptByView(Lease lease) {
        Watch watch = watched.get(lease);
        return watch != null && watch.abandoned && keptByView(watch);
    }

    int keptByView() {
        return keptByView;
    }

    private boolean keptByView(Watch watch) {
        return watch.ofView || (watch.site == null && onlyViews);
    }

    /** Whether the next abandoned connection is worth the cost of tracing most borrows. */
    boolean wantsTraces() {
        return sinceGrowth < TRACING_SECONDS;
    }

    /** The abandoned connections, where they are several and either multiply or are all that is out. */
    int leaked() {
        int lost = abandoned - keptByView;
        return lost >= SEVERAL && (sinceGrowth < GROWING_SECONDS || abandoned == watched.size()) ? lost : 0;
    }

    /** The method that borrowed most of them. */
    Optional<String> site() {
        return watched.values().stream()
                .filter(watch -> watch.abandoned && !watch.ofView && watch.site != null)
                .collect(Collectors.groupingBy(watch -> String.valueOf(watch.site), Collectors.counting()))
                .entrySet()
                .stream()
                .max(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey);
    }
}
