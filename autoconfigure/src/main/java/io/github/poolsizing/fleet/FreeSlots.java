package io.github.poolsizing.fleet;

import io.github.poolsizing.database.ConnectFailure;
import io.github.poolsizing.sizing.Declared;
import io.github.poolsizing.sizing.Demand;
import io.github.poolsizing.sizing.Input;
import io.github.poolsizing.sizing.Observed;
import io.github.poolsizing.sizing.Occupancy;
import io.github.poolsizing.sizing.Room;
import io.github.poolsizing.sizing.Server;
import io.github.poolsizing.sizing.Sharing;
import io.github.poolsizing.sizing.Sizing;
import io.github.poolsizing.sizing.Slots;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the server has room for right now, by the free slots at the last census and by its refusals since.
 *
 * <p>A refused pool may have one connection more than it has open. So its callers queue for those that exist, while
 * HikariCP keeps trying for the one, as often as it would without the starter. The first success lifts that.
 */
final class FreeSlots {

    /** HikariCP tries at least every 5 s for as long as it wants a connection. */
    private static final Duration REFUSAL_LASTS = Duration.ofSeconds(6);

    private final Declared declared;

    private @Nullable Slots slots;

    /** False once the server could not be read, when the slots say nothing about why a connection failed. */
    private boolean slotsCurrent;

    private Room room = Room.UNLIMITED;
    private @Nullable Throwable lastFailure;
    private @Nullable ConnectFailure failure;
    private long failedAt;
    private boolean failedLately;
    private int open;
    private @Nullable Observed planned;
    private int guaranteed;
    private boolean borrows;
    private long amongSiblings = Integer.MAX_VALUE;
    private boolean censusStuck;
    private boolean crowded;
    private boolean gained;
    private boolean wasPressed;

    FreeSlots(Declared declared) {
        this.declared = declared;
    }

    /** {@code early} is whether it was taken because {@link #worthAsking}, and {@code luck} is as {@link Sharing} takes it. */
    synchronized void counted(Occupancy occupancy, Demand demand, Observed observed, boolean early, double luck) {
        int before = room.connections();
        boolean pressed = demand.waited() && pressed(demand.peak());
        slots = Slots.of(declared, observed.server(), occupancy, demand.openInAll())
                .orElse(null);
        slotsCurrent = true;
        room = slots == null
                ? Room.UNLIMITED
                : new Sharing(slots, demand, declared, observed, Sizing.plan(declared, observed))
                        .next(room, early, luck);
        censusStuck = false;
        crowded = room.share() < (long) demand.baseline() * demand.poolsOpen();
        gained = room.connections() > before;
        wasPressed = pressed;
    }

    /** Every connection is held, so the census that would allow more needs one beyond the last step. */
    synchronized void censusStuck() {
        censusStuck = true;
    }

    /** Without a census the guarantee is all that holds. */
    synchronized void forget() {
        slots = null;
        room = Room.UNLIMITED;
    }

    /**
     * Whether a pool whose callers wait could get more by a census now. That is so when it first reaches its ceiling,
     * after each census that has raised it, and while there are slots for the rest of its guarantee.
     */
    synchronized boolean worthAsking(int peak) {
        return slots != null
                && !room.arrivals()
                && pressed(peak)
                && (gained || !wasPressed || (peak >= room.connections() && peak < guaranteed && slots.takeable() > 0))
                && room.connections() < Math.min(Math.min(room.share(), amongSiblings), most());
    }

    /** Whether the {@link #share} was too small for a baseline in each pool that had connections. */
    synchronized boolean crowded() {
        return crowded;
    }

    /** What the last census left to all pools of the application. */
    synchronized int share() {
        return room.share();
    }

    /** Whether the last census left a slot for each replica, and the server has refused none since. */
    synchronized boolean hasOneForEach(int replicas) {
        return slots != null && slots.takeable() >= replicas && failure == null;
    }

    synchronized void couldNotCount() {
        slotsCurrent = false;
    }

    /** Takes HikariCP's last failure to connect, and says whether that is a new one. */
    @SuppressWarnings("ReferenceEquality") // HikariCP keeps the same instance until the next attempt.
    synchronized boolean watch(@Nullable Throwable latest, int connections, long now) {
        boolean fresh = latest != null && latest != lastFailure;
        if (fresh) {
            failure = ConnectFailure.of(latest);
            failedAt = now;
        }
        failure = latest == null ? null : failure;
        failedLately = now - failedAt < REFUSAL_LASTS.toNanos();
        lastFailure = latest;
        open = connections;
        return fresh;
    }

    /** Why the last attempt to connect failed, or null if it did not. */
    synchronized @Nullable ConnectFailure failure() {
        // A driver with several hosts reports only what the last of them said, which need not be the full one.
        boolean explainedByCensus =
                failure == ConnectFailure.OTHER && slotsCurrent && open > 0 && slots != null && slots.free() == 0;
        return explainedByCensus ? ConnectFailure.REFUSED : failure;
    }

    /** What the limits and the last census leave to the pool. */
    synchronized int ceiling() {
        long shared = borrows ? Math.max(room.least(), amongSiblings) : guaranteed;
        // A census that could not be taken says nothing of the slots that have come free since the one before.
        boolean oneMore = censusStuck
                && slots != null
                && (!slotsCurrent || (slots.takeable() > 0 && room.connections() < room.share()));
        return (int) Math.min(Math.min(room.connections(), shared) + (oneMore ? 1 : 0), most());
    }

    /**
     * Adds the room only where it is not the guarantee, so that other clients' comings and goings change no plan.
     *
     * @param amongSiblings the pool's part of the application's {@link #share}
     */
    synchronized Observed applyTo(Observed observed, boolean borrows, long amongSiblings) {
        if (!observed.equals(planned)) {
            planned = observed;
            guaranteed = Sizing.plan(declared, observed).guaranteed();
        }
        this.borrows = borrows;
        this.amongSiblings = amongSiblings;
        int ceiling = ceiling();
        if (refusing() && open + 1 < ceiling) {
            return observed.withRoom(Input.of(open + 1, "one more than are open, as the server refused a connection"));
        }
        if (slots == null || ceiling == guaranteed) {
            return observed;
        }
        String why = ceiling == amongSiblings && ceiling < room.connections()
                ? "its part beside the other pools of this application, "
                : "";
        return observed.withRoom(Input.of(
                ceiling,
                why + "as the last census found " + slots.free() + " free with " + slots.reserve()
                        + " to stay in reserve (" + slots.limit() + ")"
                        + (room.share() == Integer.MAX_VALUE
                                ? ""
                                : "; this application's fair share is " + room.share())));
    }

    private int most() {
        return borrows && slots != null ? declared.maxSize().orElse(Integer.MAX_VALUE) : guaranteed;
    }

    /** The gate keeps up to two connections under the ceiling from first borrows. */
    private boolean pressed(int peak) {
        return peak >= ceiling() - 2;
    }

    /** A server with no slot to spare is full only for a pool that wants more. */
    synchronized Optional<String> full(Server server, boolean wanting) {
        if (refusing()) {
            String limit = slots == null ? Slots.lowestLimit(declared, server) : slots.limit();
            return Optional.of("The server refuses new connections (" + limit + ").");
        }
        boolean otherCause = failedLately && failure != null;
        if (wanting && !otherCause && slotsCurrent && slots != null && slots.spare() == 0) {
            return Optional.of("The server has no connection to spare (" + slots.limit() + "): " + slots.free()
                    + " free, and the reserve is " + slots.reserve() + ".");
        }
        return Optional.empty();
    }

    /** A pool that could not start tries again only for its next caller. */
    private boolean refusing() {
        return failure() == ConnectFailure.REFUSED && (failedLately || open == 0);
    }
}
