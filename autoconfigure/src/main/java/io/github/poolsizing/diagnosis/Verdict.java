package io.github.poolsizing.diagnosis;

/** What state a pool is in, the evidence for that, and the one thing to do about it. */
public record Verdict(Code code, String message, String action) {

    /** The states that are told apart. */
    public enum Code {
        HEALTHY,
        OVERSIZED,
        WARMING_UP,
        POOL_TOO_SMALL,
        DATABASE_SATURATED,
        LOCK_CONTENTION,
        HELD_OUTSIDE_SQL,
        LEAK,
        POOL_LOCKED,
        STATEMENTS_HANG,
        CANNOT_CONNECT,
        SERVER_FULL,
        OVERLOADED,
        SLOW_CONNECTS,
        UNKNOWN;

        /** Whether callers fail, or soon will. */
        public boolean outage() {
            return switch (this) {
                case LEAK, POOL_LOCKED, STATEMENTS_HANG, CANNOT_CONNECT, SERVER_FULL, OVERLOADED -> true;
                default -> false;
            };
        }

        /** Whether it says why callers wait, or what is missing to tell. */
        public boolean explains() {
            return this != HEALTHY && this != OVERSIZED && this != WARMING_UP;
        }
    }

    public static final Verdict NOT_STARTED =
            new Verdict(Code.WARMING_UP, "The pool has not been used yet.", "Nothing to do.");
}
