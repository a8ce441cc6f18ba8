package io.github.poolsizing.gate;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Who is next, with leases of a chosen age. */
class PrecedenceTest {

    private static final Family PARENT = new Family("http-", "serve", "");
    private static final Family CHILD = new Family("task-", "fetch", "");

    private final Line line = new Line();
    private final Ledger ledger = new Ledger();
    private final Precedence precedence = new Precedence(line, ledger);

    @BeforeEach
    void nameTheParents() {
        line.parentsAre(Set.of(PARENT));
    }

    @Test
    void oneChildGoesOnTopOfParentsWhoNest() {
        Limits limits = new Limits(2, 10, 2).withLane();
        for (int i = 0; i < 2; i++) {
            Lease outer = hold(PARENT, Duration.ZERO);
            hold(null, Duration.ZERO).outer = outer;
        }
        queue(PARENT);
        Waiter child = queue(CHILD);

        assertThat(precedence.next(limits, 4)).isSameAs(child);
        assertThat(precedence.next(new Limits(2, 4, 2).withLane(), 4)).isNull();
        hold(CHILD, Duration.ZERO);
        assertThat(precedence.next(limits, 5)).isNull();
    }

    @Test
    void listenersDoNotCountTowardsTheParentsHalf() {
        hold(null, Duration.ofMinutes(1));
        hold(null, Duration.ofMinutes(1));
        hold(CHILD, Duration.ZERO);
        Waiter parent = queue(PARENT);
        queue(CHILD);

        assertThat(precedence.next(new Limits(4, 4, 1), 3)).isSameAs(parent);
    }

    @Test
    void aLongJobDoesNotCountTowardsTheChildrensHalf() {
        hold(CHILD, Duration.ofMinutes(1));
        hold(PARENT, Duration.ZERO);
        hold(PARENT, Duration.ZERO);
        queue(PARENT);
        Waiter child = queue(CHILD);

        assertThat(precedence.next(new Limits(3, 10, 1).withLane(), 3)).isSameAs(child);
    }

    private Lease hold(Family family, Duration age) {
        Lease lease = ledger.open(new Borrower(), System.nanoTime() - age.toNanos(), 0, true, false);
        lease.family = family;
        return lease;
    }

    private Waiter queue(Family family) {
        Waiter waiter = new Waiter(new Borrower(), 1);
        line.join(waiter);
        line.identify(waiter, family);
        return waiter;
    }
}
