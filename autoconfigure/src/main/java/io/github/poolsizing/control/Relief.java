package io.github.poolsizing.control;

/**
 * Connections lent on top of the size, one for each that is parked, so that two slow reports cannot shut a pool of two.
 * It is bounded, because a lock or a leak would take everything, and it goes away with its cause.
 *
 * @param unneeded seconds for which fewer have been parked
 */
record Relief(int connections, double unneeded) {

    static final Relief NONE = new Relief(0, 0);

    /** Takes the smallest default pool to HikariCP's default of 10. */
    static int most(int size) {
        return Math.max(8, size / 4);
    }

    Relief next(int size, Bounds bounds, Sample sample, int parked) {
        int room = Math.max(0, bounds.ceiling() - size);
        int due = Math.min(parked, Math.min(most(size), room));
        if (due >= connections) {
            return new Relief(sample.waiting() > 0 ? due : connections, 0);
        }
        return unneeded >= 1 || connections > room
                ? new Relief(due, 0)
                : new Relief(connections, unneeded + sample.seconds());
    }
}
