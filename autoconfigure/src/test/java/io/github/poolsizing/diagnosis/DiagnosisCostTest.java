package io.github.poolsizing.diagnosis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.poolsizing.diagnosis.Verdict.Code;
import io.github.poolsizing.hikari.OwnThread;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class DiagnosisCostTest {

    @Test
    void theTunerOfABusyPoolTakesUnderOnePercentOfACore() throws Exception {
        Set<Thread> others = Thread.getAllStackTraces().keySet();
        try (Rig rig = new Rig()) {
            Cause.SLOW_HOT_ROW.bringAbout(rig, Rig.Mode.ADAPTIVE);
            rig.awaitOnly(Code.LOCK_CONTENTION);
            Thread tuner = Thread.getAllStackTraces().keySet().stream()
                    .filter(thread -> thread instanceof OwnThread && !others.contains(thread))
                    .filter(thread -> thread.getName().contains("tuner"))
                    .findFirst()
                    .orElseThrow();

            shareOfACore(tuner, rig); // while the code is being compiled
            double share = shareOfACore(tuner, rig);

            System.out.printf("The tuner takes %.2f%% of a core.%n", 100 * share);
            assertThat(share).isPositive().isLessThan(0.01);
        }
    }

    private static double shareOfACore(Thread thread, Rig rig) {
        long cpu = ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId());
        long start = System.nanoTime();
        await().during(Duration.ofSeconds(15))
                .atMost(Duration.ofSeconds(30))
                .pollInterval(Duration.ofSeconds(1))
                .until(() -> rig.verdict().code() == Code.LOCK_CONTENTION);
        return (double) (ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId()) - cpu) / (System.nanoTime() - start);
    }
}
