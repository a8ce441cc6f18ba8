package io.github.poolsizing.gate;

/**
 * What the leases are doing at one instant.
 *
 * @param out all of them, the starter's own included
 * @param connecting admitted, and still without a connection
 * @param inSql the application's that count against the limit: connecting, about to run their first statement, in a
 *     statement, or in a pause that counts
 * @param overdue those of them whose statement has run for far longer than usual
 * @param blocked those whose thread waits for a further connection
 * @param youngestAge nanoseconds since the latest of the application's was admitted
 */
record LeaseCounts(int out, int connecting, int inSql, int overdue, int blocked, long youngestAge) {

    /** A caller that is counted in {@code out} but has yet to enter the table is taken to be on its way to SQL. */
    static LeaseCounts of(LeaseTable leases, int out, long now, GateLimits limits) {
        long overdueNanos = limits.overdueAfter().toNanos();
        boolean pausesCount = limits.scope() == GateLimits.Scope.WITH_PAUSES;
        int listed = 0;
        int connecting = 0;
        int inSql = 0;
        int overdue = 0;
        int blocked = 0;
        long youngestAge = Long.MAX_VALUE;
        for (LeaseTable.Slot slot : leases.slots()) {
            Lease lease = slot.get();
            if (lease == null) {
                continue;
            }
            int phase = lease.phase;
            listed++;
            connecting += phase == Lease.ADMITTED ? 1 : 0;
            if (lease.own()) {
                continue;
            }
            boolean late = now - (pausesCount ? lease.admittedAt : lease.phaseSince) > overdueNanos;
            if (phase == Lease.IN_STATEMENT) {
                inSql++;
                overdue += late ? 1 : 0;
            } else if (phase == Lease.ADMITTED || (!late && (phase == Lease.STARTING || pausesCount))) {
                inSql++;
            }
            blocked += lease.borrower.waiting && lease.withItsThread() ? 1 : 0;
            youngestAge = Math.min(youngestAge, now - lease.admittedAt);
        }
        int unlisted = Math.max(0, out - listed);
        return new LeaseCounts(
                out, connecting + unlisted, inSql + unlisted, overdue, blocked, unlisted > 0 ? 0 : youngestAge);
    }

    boolean mostlyOutsideSql() {
        return 2 * inSql <= out;
    }
}
