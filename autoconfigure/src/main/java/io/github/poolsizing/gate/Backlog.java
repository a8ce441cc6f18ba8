package io.github.poolsizing.gate;

/**
 * Callers who get only what later ones leave to spare. Each may bring a child, so it counts as two.
 *
 * @param arrivedBefore by {@link System#nanoTime}
 * @param allowance they enter while less than this is out, counted that way; one at a time always does
 */
public record Backlog(long arrivedBefore, int allowance) {

    boolean includes(long arrived) {
        return arrived - arrivedBefore < 0;
    }

    /** {@code inside} are admitted, with or without a lease yet. Those without one are taken to be of the backlog. */
    boolean admitsAnother(Ledger ledger, int inside) {
        int letIn = inside - ledger.matching(lease -> !letIn(lease)).size();
        return letIn <= 0 || inside + letIn < allowance;
    }

    /** Not so the holders from before, whose own children are in the backlog. */
    private boolean letIn(Lease lease) {
        return !lease.own && includes(lease.since - lease.waited) && !includes(lease.since);
    }
}
