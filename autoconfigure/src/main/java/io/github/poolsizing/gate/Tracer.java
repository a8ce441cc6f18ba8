package io.github.poolsizing.gate;

import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

/** Notes where borrows come from. A stack costs microseconds, so only as many are taken as have been allowed. */
public final class Tracer {

    /** The stack of one borrow. It is a throwable because that puts off decoding until somebody looks. */
    public record Trace(Throwable stack, int depth) {}

    /** Borrowers who race can each add one more. */
    private static final int MOST_UNREAD = 8;

    private final AtomicInteger outer = new AtomicInteger(20);
    private final AtomicInteger nested = new AtomicInteger(1);

    /** Not a blocking queue, whose lock is no {@link RetryingLock}. */
    private final Queue<Trace> unread = new ConcurrentLinkedQueue<>();

    Tracer() {}

    /** Allows this many more, of which no more than {@code most} are saved up, and one nested borrow besides. */
    public void allow(int more, int most) {
        outer.updateAndGet(left -> Math.min(most, Math.max(0, left) + more));
        nested.set(1);
    }

    /** The first few traces since the last call. */
    public List<Trace> take() {
        List<Trace> traces = new ArrayList<>();
        for (Trace trace = unread.poll(); trace != null; trace = unread.poll()) {
            traces.add(trace);
        }
        return traces;
    }

    void trace(Lease lease, int depth) {
        if (spend(outer) || (depth > 1 && spend(nested))) {
            Throwable stack = new Throwable();
            lease.stack = stack;
            if (unread.size() < MOST_UNREAD) {
                unread.add(new Trace(stack, depth));
            }
        }
    }

    private static boolean spend(AtomicInteger allowance) {
        return allowance.get() > 0 && allowance.getAndDecrement() > 0;
    }
}
