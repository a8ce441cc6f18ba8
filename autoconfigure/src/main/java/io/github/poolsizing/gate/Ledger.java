package io.github.poolsizing.gate;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The leases that are out. Slots are reused, so their number stays near the most leases ever out at once. */
final class Ledger {

    private static final AtomicLongFieldUpdater<Slot> RETURNS =
            AtomicLongFieldUpdater.newUpdater(Slot.class, "returns");

    private final List<Slot> slots = new CopyOnWriteArrayList<>();

    /** As long as a cache line, so that two cores which use neighbouring slots do not slow each other. */
    @SuppressWarnings({"unused", "serial"})
    static final class Slot extends AtomicReference<@Nullable Lease> {
        /** Counted here, on a cache line that the returning thread owns already. */
        volatile long returns;

        long padding1;
        long padding2;
        long padding3;
        long padding4;
        long padding5;
        long padding6;
    }

    /** Starts at the slot that the thread had last, which is usually free and still in its cache. */
    Lease open(Borrower borrower, long since, long waited, boolean timed, boolean own) {
        while (true) {
            int count = slots.size();
            for (int tried = 0, i = borrower.lastSlot; tried < count; tried++, i = i + 1 < count ? i + 1 : 0) {
                Slot slot = slots.get(i);
                if (slot.get() == null) {
                    Lease lease = new Lease(borrower, slot, since, waited, timed, own);
                    if (slot.compareAndSet(null, lease)) {
                        borrower.lastSlot = i;
                        return lease;
                    }
                }
            }
            slots.add(new Slot());
        }
    }

    /** True for exactly one caller per lease. */
    boolean close(Lease lease) {
        return lease.slot.compareAndSet(lease, null);
    }

    void countReturn(Lease lease) {
        RETURNS.incrementAndGet(lease.slot);
    }

    /** The returns counted since the last call. */
    long takeReturns() {
        return slots.stream().mapToLong(slot -> RETURNS.getAndSet(slot, 0)).sum();
    }

    List<Lease> matching(Predicate<Lease> test) {
        List<Lease> found = new ArrayList<>(0);
        for (Slot slot : slots) {
            Lease lease = slot.get();
            if (lease != null && test.test(lease)) {
                found.add(lease);
            }
        }
        return found;
    }

    boolean any(Predicate<Lease> test) {
        for (Slot slot : slots) {
            Lease lease = slot.get();
            if (lease != null && test.test(lease)) {
                return true;
            }
        }
        return false;
    }
}
