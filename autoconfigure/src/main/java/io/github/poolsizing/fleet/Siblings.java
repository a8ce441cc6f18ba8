package io.github.poolsizing.fleet;

import io.github.poolsizing.sizing.FairShare;
import io.github.poolsizing.sizing.Room;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The pools of one application on one server. For one thread at a time.
 *
 * <ol>
 *   <li>They get max-min shares of the room that the latest census of any of them has left to the application.
 *   <li>The server is short if that room has no baseline for each pool that has started. Pools then open connections
 *       only for callers, and those unused for longest close theirs, until half of the room is clear. Pools with a
 *       {@code minimum-idle} are spared both, if those minimums fit together.
 *   <li>They take turns at the census, so that together they ask as often as one. Those in use get half of the turns.
 * </ol>
 */
final class Siblings {

    /** Just longer than the time between two ticks, since pools that wake meanwhile need free slots. */
    private static final long UNUSED = Duration.ofMillis(75).toNanos();

    /** Every pool asks on every tick, so the holders are listed once for all. */
    private static final long LIST_LASTS = Duration.ofMillis(25).toNanos();

    private final List<Allowance> pools;
    private final boolean oneBudget;

    // As last listed. The holders are the pools with a connection, the one used last first.
    private @Nullable Long listedAt;
    private @Nullable Room room;
    private List<Allowance> holders = List.of();
    private List<Allowance> started = List.of();
    private Set<Allowance> closing = Set.of();
    private long held;
    private long baselines;
    private long minimums;
    private long inUse;

    Siblings(List<Allowance> pools) {
        this.pools = pools;
        this.oneBudget = pools.stream()
                .allMatch(pool -> pool.declared().sameBudgetAs(pools.get(0).declared()));
    }

    void tick(long now) {
        if (listedAt == null || now - listedAt >= LIST_LASTS) {
            list(now);
        }
    }

    void list(long now) {
        listedAt = now;
        room = pools.stream()
                .filter(pool -> pool.room() != null)
                .min(Comparator.comparingLong(pool -> now - pool.countedAt()))
                .map(Allowance::room)
                .orElse(null);
        holders = pools.stream()
                .filter(pool -> pool.use().held() > 0)
                .sorted(Comparator.comparingLong(pool -> now - pool.usedAt()))
                .toList();
        held = taken(holders);
        started = pools.stream().filter(pool -> pool.use().size() > 0).toList();
        baselines =
                started.stream().mapToLong(pool -> pool.declared().baseline()).sum();
        minimums = started.stream().mapToLong(Allowance::minimumIdle).sum();
        inUse = holders.stream().filter(pool -> inUse(pool, now)).count();
        closing = room != null && isShort() ? longestUnused(room.share(), now) : Set.of();
    }

    /** Drops the censuses up to this time. A pool that is unused would otherwise keep its own for good. */
    void forgetUpTo(long time, long now) {
        pools.stream().filter(pool -> time - pool.countedAt() >= 0).forEach(Allowance::forget);
        list(now);
    }

    int size() {
        return pools.size();
    }

    /** Pools with budgets of their own have no common room to divide, and each rests on its guarantee. */
    boolean oneBudget() {
        return oneBudget;
    }

    @Nullable
    Room room() {
        return room;
    }

    /** How many of the pools that share the room have started. */
    int started() {
        return oneBudget ? Math.max(1, started.size()) : 1;
    }

    /** The other pools that hold a part of the same room. */
    List<Allowance> others(Allowance pool) {
        return holders.stream()
                .filter(other -> oneBudget && !other.equals(pool))
                .toList();
    }

    /** Its part of the room. */
    int partOf(Allowance pool) {
        return partOf(pool, room == null ? 0 : room.connections(), isShort());
    }

    /** Beyond its baseline a pool gets a part of what is free at each tick, since all may open theirs at once. */
    int partOf(Allowance pool, long all, boolean isShort) {
        int own = pool.use().held();
        List<Allowance> others = own == 0 ? List.of() : others(pool);
        long free = Math.max(0, all - (own == 0 ? held : own + taken(others)));
        long step = Math.max(free / Math.max(1, holders.size() + (own == 0 ? 1 : 0)), Math.min(free, 1));
        long fair = own == 0
                ? step
                : FairShare.of(
                        all, others.stream().map(other -> claim(other, isShort)).toList());
        long plain = isShort
                ? 0
                : Math.min(own + (baselines <= all ? free : 0), pool.declared().baseline());
        return (int) (pools.size() == 1 ? all : Math.max(plain, Math.min(fair, own + step)));
    }

    private static long claim(Allowance pool, boolean isShort) {
        long wanted = pool.use().held() + (pool.use().out() > 0 ? 1L : 0);
        return isShort ? wanted : Math.max(wanted, pool.declared().baseline());
    }

    private boolean isShort() {
        return oneBudget && room != null && started.size() > 1 && room.crowded();
    }

    /** Whether the pool is to keep no connection open without a caller. */
    boolean makesWay(Allowance pool) {
        boolean minimumFits = pool.minimumIdle() > 0 && room != null && minimums <= room.share();
        return isShort() && pool.use().adaptive() && !minimumFits;
    }

    boolean mustClose(Allowance pool) {
        return closing.contains(pool);
    }

    /** The pool that was used last always stays. */
    private Set<Allowance> longestUnused(int share, long now) {
        Set<Allowance> unused = new HashSet<>();
        long before = 0;
        for (Allowance pool : holders) {
            int own = pool.use().held();
            if (before > 0 && before + own > share / 2 && makesWay(pool) && now - pool.usedAt() > UNUSED) {
                unused.add(pool);
            }
            before += own;
        }
        return unused;
    }

    /** By how much the pool stretches its pause between censuses. */
    long turns(Allowance pool, long now) {
        long alike = inUse(pool, now) ? inUse : holders.size() - inUse;
        return Math.max(1, alike == holders.size() ? alike : 2 * alike);
    }

    /** A pool whose callers wait may have filled its ceiling since its last tick. */
    private static long taken(List<Allowance> pools) {
        return pools.stream()
                .mapToLong(pool -> Math.max(pool.use().held(), pool.use().callersWait() ? pool.ceiling() : 0))
                .sum();
    }

    private static boolean inUse(Allowance pool, long now) {
        return now - pool.usedAt() < CensusSchedule.USUAL.toNanos();
    }
}
