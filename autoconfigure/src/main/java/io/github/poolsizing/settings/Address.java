package io.github.poolsizing.settings;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;

/**
 * The pool and the key that a property's name stands for. An environment variable cannot tell a dot from a dash, and a
 * pool's name may hold either, so every split of the name is compared with every key.
 *
 * @param pool as written, or {@link #EVERY_POOL}
 * @param typos the edits between the name and the key; 0 where it is that key
 */
record Address(String pool, Key<?> key, int typos) {

    static final String EVERY_POOL = "";

    /** What Kubernetes injects into every pod of a namespace that has a Service named poolsizing or poolsizing-*. */
    private static final Pattern SERVICE_LINK = Pattern.compile(
            ".*\\.(service\\.host|service\\.port(\\..+)?|port(\\.\\d+\\.(tcp|udp|sctp)(\\.(proto|port|addr))?)?)");

    private static final int MOST_TYPOS = 3;

    static boolean isUnderPrefix(String name) {
        int dot = name.indexOf('.');
        return dot > 0 && Property.uniform(name.substring(0, dot)).equals(Property.uniform(Key.PREFIX));
    }

    static boolean isServiceLink(Property property) {
        return property.variable() && SERVICE_LINK.matcher(property.name()).matches();
    }

    /** The address of a property under the prefix. Fails with the nearest key if there is no such key. */
    static Address of(Property property) {
        Address nearest = nearest(List.of(property.name().split("\\.", -1)));
        if (nearest.typos == 0) {
            return nearest;
        }
        // A key that resembles none of ours may hold a secret, as database.password would.
        String subject = nearest.typos <= MOST_TYPOS
                ? InvalidSettingException.quote(property.name(), property)
                : property.name() + " is set (" + property.source() + ")";
        throw new InvalidSettingException(
                subject + ", but there is no such key.",
                "Correct or remove it. The nearest key is " + nearest.fullName() + ".");
    }

    String fullName() {
        return pool.equals(EVERY_POOL) ? key.fullName() : Key.PREFIX + "pools." + pool + "." + key.name();
    }

    private static Address nearest(List<String> words) {
        List<Address> candidates = new ArrayList<>(compare(EVERY_POOL, words.subList(1, words.size()), 0));
        int typosInPools = distance(Property.uniform(words.get(1)), "pools");
        for (int split = 3; split < words.size() && typosInPools <= 1; split++) {
            String pool = String.join(".", words.subList(2, split));
            candidates.addAll(compare(pool, words.subList(split, words.size()), typosInPools));
        }
        return candidates.stream().min(Comparator.comparingInt(Address::typos)).orElseThrow();
    }

    private static List<Address> compare(String pool, List<String> words, int typosSoFar) {
        String written = Property.uniform(String.join("", words));
        return Key.all().stream()
                .map(key -> new Address(pool, key, typosSoFar + typos(written, key)))
                .toList();
    }

    /** Leaving out the group, as in max-connections for database.max-connections, counts as one slip. */
    private static int typos(String written, Key<?> key) {
        String lastWord = key.name().substring(key.name().indexOf('.') + 1);
        return Math.min(
                distance(written, Property.uniform(key.name())), 1 + distance(written, Property.uniform(lastWord)));
    }

    /** Levenshtein's distance, one row at a time. */
    private static int distance(String a, String b) {
        int[] row = new int[b.length() + 1];
        for (int j = 0; j < row.length; j++) {
            row[j] = j;
        }
        for (int i = 1; i <= a.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j < row.length; j++) {
                int replace = diagonal + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replace, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[b.length()];
    }
}
