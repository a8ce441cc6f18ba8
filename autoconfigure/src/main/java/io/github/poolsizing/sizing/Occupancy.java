package io.github.poolsizing.sizing;

import java.util.List;

/**
 * The connections that a server had at one instant, counted as each of its limits counts them.
 *
 * @param ofService those of all replicas; where they cannot be told apart, all that may be theirs
 * @param members every application with the starter, the one that asks included; empty where they cannot be counted
 */
public record Occupancy(int onServer, int ofRole, int inDatabase, int ofService, List<Member> members) {

    public Occupancy withoutMembers() {
        return new Occupancy(onServer, ofRole, inDatabase, ofService, List.of());
    }

    /**
     * Whether every other replica is known to be at rest. A session that waits for a core still shows as idle, so a
     * replica with as many open as a queue would have made it open is taken to be at work.
     */
    public boolean othersIdle() {
        return !members.isEmpty()
                && members.stream()
                        .filter(member -> member.ofService() && !member.self())
                        .allMatch(member -> member.exact()
                                && Integer.valueOf(0).equals(member.inUse())
                                && member.open() < Sizing.HIKARI_DEFAULT);
    }
}
