package io.github.poolsizing.diagnosis;

/**
 * What state a pool is in, the evidence for that, and the one thing to do about it. The evidence for trouble is in the
 * past tense, so that it is still true in an incident that has ended.
 */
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
        READ_ONLY,
        SERVER_FULL,
        OVERLOADED,
        SLOW_CONNECTS,
        UNKNOWN;

        /** Whether callers fail, or soon will. */
        public boolean outage() {
            return switch (this) {
                case LEAK, POOL_LOCKED, STATEMENTS_HANG, CANNOT_CONNECT, READ_ONLY, SERVER_FULL, OVERLOADED -> true;
                default -> false;
            };
        }

        /** Whether it says why callers wait, or what is missing to tell. */
        public boolean explains() {
            return this != HEALTHY && this != OVERSIZED && this != WARMING_UP;
        }
    }

    /** The action of a verdict that says only that it is too early. */
    public static final String LOOK_AGAIN = "Look again in a few seconds.";

    public static final Verdict NOT_STARTED =
            new Verdict(Code.WARMING_UP, "The pool has not been used yet.", "Nothing to do.");

    /** Writes fail on this server. The starter leaves the pool there if it only advises, or has no census. */
    public static Verdict readOnly(String server, boolean advising, boolean counted) {
        return new Verdict(
                Code.READ_ONLY,
                "Writes failed, because the server " + server + " was read-only.",
                counted && !advising
                        ? "Promote a server and point the address at it, or make this one writable. The pool then follows by itself."
                        : "Once the address leads to a primary, restart the application or evict the pool's connections."
                                + (counted
                                        ? " With poolsizing.mode=static or adaptive the pool follows by itself."
                                        : " Have any pooler reconnect too."));
    }
}
