package io.github.poolsizing.gate;

/** The gate did not admit a caller. It carries no stack, since callers turn it into the pool's own exception. */
public final class Refusal extends Exception {

    private static final long serialVersionUID = 1L;

    /** Why not. */
    public enum Kind {
        TIMED_OUT,
        /** Every holder waits for a further connection and the ceiling has no room, so this one has to give way. */
        DEADLOCKED,
        /** The gate has stopped limiting, so the caller is to wait at the pool itself. */
        LIFTED,
        CLOSED
    }

    private final Kind kind;
    private final long waited;

    Refusal(Kind kind, long waited) {
        super(kind.name(), null, false, false);
        this.kind = kind;
        this.waited = waited;
    }

    /** Nanoseconds spent in the queue. */
    public long waited() {
        return waited;
    }

    public Kind kind() {
        return kind;
    }
}
