package io.github.poolsizing.checks;

import io.github.poolsizing.gate.Lease;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Catches a connection that a request borrowed and that is still out after its end. It never closes one. */
final class RequestCheck {

    /** A connection that was handed to another thread looks like a leak until that thread first uses it. */
    static final Duration GRACE = Duration.ofSeconds(2);

    @SuppressWarnings("ThreadLocalUsage") // Each application context checks its own requests.
    private final ThreadLocal<@Nullable List<RequestBorrow>> current = new ThreadLocal<>();

    private final PerFlow<RouteTracing> tracing = new PerFlow<>(RouteTracing::new);

    /** Those that outlived their request's thread, and in {@code fail} all. Each review drops the ones that are back. */
    private final Set<RequestBorrow> watched = ConcurrentHashMap.newKeySet();

    boolean inRequest() {
        return current.get() != null;
    }

    /** The calling thread serves a request until {@link #leave}. */
    void enter() {
        current.set(new ArrayList<>());
    }

    void borrowed(CheckedPool pool, Lease lease) {
        List<RequestBorrow> borrows = current.get();
        if (borrows == null) {
            return;
        }
        borrows.removeIf(RequestBorrow::settled);
        RequestBorrow borrow = new RequestBorrow(pool, lease, tracing.of(lease.flowKey()));
        borrows.add(borrow);
        if (pool.fails()) {
            // A test can have its response, and end, before the request does.
            watched.add(borrow);
        }
    }

    /** Returns what the request still holds. Pass that to {@link #ended} once the request is over. */
    List<RequestBorrow> leave() {
        List<RequestBorrow> borrows = current.get();
        current.remove();
        if (borrows == null) {
            return List.of();
        }
        borrows.removeIf(RequestBorrow::settled);
        borrows.forEach(RequestBorrow::leaveThread);
        return borrows;
    }

    /** Leaves the decision to a later {@link #review}. */
    void ended(List<RequestBorrow> borrows) {
        for (RequestBorrow borrow : borrows) {
            borrow.requestEnded();
            watched.add(borrow);
        }
    }

    /** As {@link #ended}, except that in {@code fail} it waits for the decision and returns what to throw. */
    Optional<CheckFailedException> endedOnThisThread(List<RequestBorrow> borrows) {
        ended(borrows.stream().filter(borrow -> !borrow.fails()).toList());
        List<RequestBorrow> awaited =
                borrows.stream().filter(RequestBorrow::fails).toList();
        Waiting.whileTrue(() -> !awaited.stream().allMatch(RequestBorrow::settled), GRACE);
        List<CheckFailedException> failures = new ArrayList<>();
        awaited.forEach(borrow -> decide(borrow).ifPresent(failures::add));
        return failures.stream().findFirst();
    }

    /** Called several times a second. */
    void review() {
        for (RequestBorrow borrow : watched) {
            if (borrow.settled() || borrow.overdue()) {
                var unused = decide(borrow);
            }
        }
    }

    /** Whether a failure may yet come from a connection that is out now. */
    boolean undecided() {
        return watched.stream().anyMatch(borrow -> borrow.fails() && !borrow.settled());
    }

    private Optional<CheckFailedException> decide(RequestBorrow borrow) {
        try {
            return borrow.settled() ? Optional.empty() : borrow.leaked();
        } finally {
            watched.remove(borrow);
        }
    }
}
