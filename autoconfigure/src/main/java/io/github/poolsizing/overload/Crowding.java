package io.github.poolsizing.overload;

import io.github.poolsizing.gate.FlowReading;
import java.util.List;

/**
 * Which flows of one pool take the web server's threads, by holding a connection or waiting for one. Several routes that
 * call one slow partner do so together, so all count that take at least half as many as the largest.
 *
 * @param ofMostThreads whether the pool's requests take over half of the threads
 * @param largest the threads of the flow that takes most
 * @param flows how many flows count
 */
record Crowding(ServerLoad server, boolean ofMostThreads, int largest, int flows) {

    static Crowding of(ServerLoad server, List<FlowReading> readings) {
        List<Integer> threads = readings.stream()
                .filter(FlowReading::ofRequests)
                .map(Crowding::threads)
                .toList();
        int largest = threads.stream().reduce(0, Math::max);
        return new Crowding(server, 2 * threads.stream().reduce(0, Integer::sum) > server.threads(), largest, (int)
                threads.stream().filter(each -> 2 * each >= largest).count());
    }

    boolean includes(FlowReading flow) {
        return ofMostThreads && 2 * threads(flow) >= largest;
    }

    private static int threads(FlowReading flow) {
        return flow.held() + flow.waiting();
    }
}
