package io.github.poolsizing.sample.benchmark;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.util.Assert;

/** Pins this process to one of the first two cores that it may use. Processes that it then starts inherit that. */
final class Cores {

    private final List<Integer> allowed = allowed();

    boolean canPin() {
        return allowed.size() == 2;
    }

    void pinTo(int index) throws IOException, InterruptedException {
        if (canPin()) {
            Process taskset = taskset("--all-tasks", "--cpu-list", "--pid", "" + allowed.get(index), pid());
            Assert.state(taskset.waitFor() == 0, "taskset could not pin this process");
        }
    }

    private static List<Integer> allowed() {
        try {
            // It prints "pid 7's current affinity list: 0-3,8".
            String reply = taskset("--cpu-list", "--pid", pid()).inputReader().readLine();
            return Arrays.stream(reply.substring(reply.lastIndexOf(' ') + 1).split(","))
                    .map(range -> range.split("-"))
                    .flatMap(ends -> IntStream.rangeClosed(
                                    Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1]))
                            .boxed())
                    .limit(2)
                    .toList();
        } catch (IOException noTaskset) {
            return List.of();
        }
    }

    private static Process taskset(String... arguments) throws IOException {
        return new ProcessBuilder(Stream.concat(Stream.of("taskset"), Stream.of(arguments))
                        .toList())
                .start();
    }

    private static String pid() {
        return String.valueOf(ProcessHandle.current().pid());
    }
}
