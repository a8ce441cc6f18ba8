package io.github.poolsizing.sample.benchmark;

import java.io.IOException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.openjdk.jmh.results.RunResult;

/** Pairs JMH's results with the starter off and on. */
final class BorrowResults {

    private record Setting(int threads, String size) {}

    private BorrowResults() {}

    static void write(Collection<RunResult> results) throws IOException {
        Map<Setting, RunResult> plain = select(results, false);
        Table table = new Table(
                "Borrow and return",
                "Threads",
                "Size",
                "HikariCP ns",
                "Starter ns",
                "Ratio (at most 1.3 alone, 1.5 together)",
                "More bytes (at most 200)");
        select(results, true).forEach((setting, ours) -> {
            RunResult theirs = plain.get(setting);
            if (theirs != null) {
                table.row(
                        setting.threads(),
                        setting.size(),
                        nanos(theirs),
                        nanos(ours),
                        Table.atMost(setting.threads() == 1 ? 1.3 : 1.5, nanos(ours) / nanos(theirs)),
                        Table.atMost(200, bytes(ours) - bytes(theirs)));
            }
        });
        Table.write("borrow", List.of(table));
    }

    private static Map<Setting, RunResult> select(Collection<RunResult> results, boolean starter) {
        Map<Setting, RunResult> selected = new LinkedHashMap<>();
        for (RunResult result : results) {
            var parameters = result.getParams();
            if (Boolean.parseBoolean(parameters.getParam("starter")) == starter) {
                selected.put(new Setting(parameters.getThreads(), parameters.getParam("size")), result);
            }
        }
        return selected;
    }

    private static double nanos(RunResult result) {
        return result.getPrimaryResult().getScore();
    }

    private static double bytes(RunResult result) {
        return result.getSecondaryResults().get("gc.alloc.rate.norm").getScore();
    }
}
