package io.github.poolsizing.overload;

import io.github.poolsizing.gate.FlowReading;
import java.util.List;
import java.util.Set;

/**
 * Which flows take the web server's threads, by holding a connection or waiting for one. Several routes that call one
 * slow partner do so together, and so does one route at several pools. So all count that take at least half as many as
 * the largest.
 *
 * @param ofMostThreads whether the requests at all pools take over half of the threads
 * @param largest the threads of the flow that takes most at one pool
 * @param flows how many count
 * @param outsiders the threads of those that do not
 * @param othersAsk whether a flow that does not count has asked lately, while half of the threads were busy
 */
public record Crowding(boolean ofMostThreads, int largest, int flows, int outsiders, boolean othersAsk) {

    static final Crowding NONE = new Crowding(false, 0, 0, 0, false);

    static Crowding of(int threads, List<FlowReading> atAllPools, Set<Object> asking) {
        List<FlowReading> requests =
                atAllPools.stream().filter(FlowReading::ofRequests).toList();
        int largest = requests.stream().mapToInt(Crowding::threads).max().orElse(0);
        List<Object> crowd = requests.stream()
                .filter(flow -> counts(flow, largest))
                .map(FlowReading::key)
                .toList();
        // A borrow in a filter is not of its handler's flow, so a single handler would pass for another.
        boolean othersAsk = asking.size() > 1 && !crowd.containsAll(asking);
        int all = requests.stream().mapToInt(Crowding::threads).sum();
        int outsiders = requests.stream()
                .filter(flow -> !counts(flow, largest))
                .mapToInt(Crowding::threads)
                .sum();
        return new Crowding(2 * all > threads, largest, crowd.size(), outsiders, othersAsk);
    }

    boolean includes(FlowReading flow) {
        return ofMostThreads && counts(flow, largest);
    }

    private static boolean counts(FlowReading flow, int largest) {
        return 2 * threads(flow) >= largest;
    }

    private static int threads(FlowReading flow) {
        return flow.held() + flow.waiting();
    }
}
