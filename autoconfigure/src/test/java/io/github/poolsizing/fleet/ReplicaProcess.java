package io.github.poolsizing.fleet;

import io.github.poolsizing.fixture.Program;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A replica under load in a JVM of its own, so that it can be killed. */
final class ReplicaProcess {

    static final String FAILED = "A request failed";
    private static final String READY = "The replica is up";

    private ReplicaProcess() {}

    static Program start(String sql, String[] dataSource, String property) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Xmx128m",
                "-cp",
                System.getProperty("java.class.path"),
                ReplicaProcess.class.getName(),
                sql,
                property));
        command.addAll(List.of(dataSource));
        Program program = new Program(command);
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
