package io.github.poolsizing.checks;

import io.github.poolsizing.sizing.Finding;
import java.util.ArrayList;
import java.util.List;

/** The first offenders of one pool, each once. */
final class Offenders {

    static final int MOST_PER_CHECK = 25;

    private final List<Offence> offences = new ArrayList<>();

    synchronized void add(Offence offence) {
        dropWithdrawn();
        boolean known = offences.stream().anyMatch(other -> other.entry().equals(offence.entry()));
        long ofCheck = offences.stream()
                .filter(other -> other.check() == offence.check())
                .count();
        if (!known && ofCheck < MOST_PER_CHECK) {
            offences.add(offence);
        }
    }

    synchronized List<Finding> findings() {
        dropWithdrawn();
        return offences.stream().map(Offence::finding).toList();
    }

    private void dropWithdrawn() {
        offences.removeIf(offence -> offence.withdrawn().getAsBoolean());
    }
}
