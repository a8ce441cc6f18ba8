package io.github.poolsizing.checks;

import io.github.poolsizing.sizing.Finding;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The first offenders of one pool, each once. One stays until all of its first offences have been withdrawn. */
final class Offenders {

    static final int MOST_PER_CHECK = 25;

    private static final int MOST_PER_OFFENDER = 10;

    private final Map<String, List<Offence>> byEntry = new LinkedHashMap<>();

    synchronized void add(Offence offence) {
        dropWithdrawn();
        List<Offence> known = byEntry.get(offence.entry());
        if (known == null
                && firsts().filter(other -> other.check() == offence.check()).count() < MOST_PER_CHECK) {
            byEntry.put(offence.entry(), new ArrayList<>(List.of(offence)));
        } else if (known != null && known.size() < MOST_PER_OFFENDER) {
            known.add(offence);
        }
    }

    /** Also lists offences that hold only for the moment. They take the place of those with the same entry. */
    synchronized List<Finding> findings(List<Offence> current) {
        dropWithdrawn();
        Stream<Offence> others = firsts().filter(offence ->
                current.stream().noneMatch(other -> other.entry().equals(offence.entry())));
        return Stream.concat(current.stream(), others).map(Offence::finding).toList();
    }

    private Stream<Offence> firsts() {
        return byEntry.values().stream().map(offences -> offences.get(0));
    }

    private void dropWithdrawn() {
        byEntry.values()
                .forEach(offences -> offences.removeIf(each -> each.withdrawn().getAsBoolean()));
        byEntry.values().removeIf(List::isEmpty);
    }
}
