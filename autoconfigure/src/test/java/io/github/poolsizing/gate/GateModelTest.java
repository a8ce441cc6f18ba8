package io.github.poolsizing.gate;

import io.github.poolsizing.fixture.Program;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Runs {@link GateModel} in a JVM of its own, because Lincheck rewrites the JDK's classes as well as ours. */
@Tag("long")
class GateModelTest {

    @Test
    void noInterleavingBreaksTheCeilingOrLosesAWakeUpOrAPermit() {
        List<String> command = List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Xmx512m",
                "--add-opens=java.base/java.util=ALL-UNNAMED", // Lincheck reads the fields of the queue's comparator
                "-cp",
                System.getProperty("java.class.path"),
                GateModel.class.getName());
        try (Program program = new Program(command)) {
            program.awaitSuccess();
        }
    }
}
