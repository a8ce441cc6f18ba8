package io.github.poolsizing.database;

import io.github.poolsizing.sizing.Input;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the lowest of the limits in Linux's CPU files. A container sees all of its host's CPUs, but may use few. */
final class CpuLimits {

    /** Microseconds of CPU time, then the period that they are for. No quota reads "max" or "-1". */
    private static final Pattern QUOTA = Pattern.compile("([1-9]\\d*)\\s+([1-9]\\d*)");

    private static final Pattern RANGE = Pattern.compile("(\\d{1,6})(?:-(\\d{1,6}))?");

    private @Nullable BigDecimal lowest;
    private String source = "";

    /** Ignores a file that is missing, sets no limit or makes no sense. */
    void add(@Nullable String kind, @Nullable String content) {
        if (kind == null || content == null) {
            return;
        }
        switch (kind) {
            case "cpu.max" -> offer(quota(content), "cgroup v2 CPU quota");
            case "cpu.cfs_quota_us" -> offer(quota(content), "cgroup v1 CPU quota");
            case "affinity" -> offer(count(content), "CPU affinity");
            case "online" -> offer(count(content), "online CPUs");
            default -> {}
        }
    }

    Input<BigDecimal> lowest(String means) {
        return lowest == null
                ? Input.unknown(means + " found none of Linux's CPU files on the server")
                : Input.of(lowest, "the server's " + source + ", read by " + means);
    }

    private void offer(BigDecimal cores, String from) {
        if (cores.signum() > 0 && (lowest == null || cores.compareTo(lowest) < 0)) {
            lowest = cores;
            source = from;
        }
    }

    private static BigDecimal quota(String content) {
        Matcher quota = QUOTA.matcher(content.strip());
        return quota.matches()
                ? new BigDecimal(quota.group(1)).divide(new BigDecimal(quota.group(2)), 3, RoundingMode.CEILING)
                : BigDecimal.ZERO;
    }

    /** The CPUs in a list such as {@code 0-3,8}. */
    private static BigDecimal count(String list) {
        long cpus = 0;
        for (String part : list.strip().split(",", -1)) {
            Matcher range = RANGE.matcher(part);
            if (!range.matches()) {
                return BigDecimal.ZERO;
            }
            cpus += range.group(2) == null ? 1 : Long.parseLong(range.group(2)) - Long.parseLong(range.group(1)) + 1;
        }
        return BigDecimal.valueOf(cpus);
    }
}
