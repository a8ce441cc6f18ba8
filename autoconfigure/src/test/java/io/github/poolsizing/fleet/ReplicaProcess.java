package io.github.poolsizing.fleet;

import io.github.poolsizing.fixture.Program;
import java.io.IOException;
import java.util.Arrays;
import java.util.stream.Stream;

/** A replica under load in a JVM of its own, so that it can be killed. */
final class ReplicaProcess {

    static final String FAILED = "A request failed";
    private static final String READY = "The replica is up";

    private ReplicaProcess() {}

    static Program start(String sql, String[] dataSource, String property) {
        String[] arguments =
                Stream.concat(Stream.of(sql, property), Stream.of(dataSource)).toArray(String[]::new);
        Program program = Program.java(ReplicaProcess.class, "128m", arguments);
        program.awaitReady(() -> program.log().contains(READY));
        return program;
    }

    /** Takes a statement, then properties. Ends with its parent, which holds its input open. */
    public static void main(String[] args) throws IOException {
        try (Fleet fleet = new Fleet(Arrays.copyOfRange(args, 1, args.length))) {
            fleet.arrive(args[0]);
            Thread watch = new Thread(() -> {
                Fleet.eventually().forever().until(() -> !fleet.failures().isEmpty());
                System.out.println(FAILED + ": " + fleet.failures().get(0));
            });
            watch.setDaemon(true);
            watch.start();
            System.out.println(READY);
            System.in.readAllBytes();
        }
    }
}
