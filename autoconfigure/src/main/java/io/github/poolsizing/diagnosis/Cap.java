package io.github.poolsizing.diagnosis;

import io.github.poolsizing.control.PoolController;
import io.github.poolsizing.sizing.Input;
import io.github.poolsizing.sizing.Plan;
import io.github.poolsizing.sizing.PoolSettings;

/**
 * The most connections that a pool lends in its present mode, and what sets that.
 *
 * @param baseline how many of them a plain pool would have
 * @param source the rest of a sentence that begins with "at"
 * @param remedy how to raise it
 */
record Cap(int connections, int baseline, boolean adaptive, String source, String remedy) {

    private static final String STEP = "ceiling: ";

    /** The gate keeps up to this many under the ceiling from first borrows. */
    private static final int KEPT = 2;

    static Cap of(PoolController controller, PoolSettings settings) {
        int size = controller.target().size();
        if (controller.advising()) {
            String key = settings.prefix() + ".maximum-pool-size";
            return fixed(
                    size, "its maximum-pool-size of " + size, "Raise " + key + ", or set poolsizing.mode=adaptive.");
        }
        if (controller.capped()) {
            return fixed(size, "the maximum of " + size + " that was set on the running pool", "Raise that maximum.");
        }
        if (controller.pinned()) {
            return fixed(size, "the size of " + size + " that an operator has pinned", "Undo the pin, or raise it.");
        }
        Plan plan = controller.plan();
        if (!controller.adaptive() && size < plan.ceiling()) {
            return fixed(
                    size,
                    "the size of " + size + " that static mode holds",
                    "Raise poolsizing.min-size, or set poolsizing.mode=adaptive.");
        }
        String step = "";
        for (String line : plan.explanation()) {
            step = line.startsWith(STEP) ? " (" + line.substring(STEP.length()) + ")" : step;
        }
        Input<?> maxSize = plan.inputs().get("maxSize");
        boolean declared = maxSize != null && Integer.valueOf(plan.ceiling()).equals(maxSize.value());
        return new Cap(
                plan.ceiling(),
                controller.adaptive() ? controller.baseline() : size,
                controller.adaptive(),
                "its ceiling of " + plan.ceiling() + step,
                maxSize != null && declared
                        ? "Raise the ceiling, which comes from " + maxSize.source() + "."
                        : "Raise the ceiling: declare what the findings call unknown, raise the database's connection"
                                + " limit or poolsizing.database.share, or run fewer replicas.");
    }

    private static Cap fixed(int size, String source, String remedy) {
        return new Cap(size, size, false, source, remedy);
    }

    /** While callers wait, a connection on its way from one to the next is not counted as out. */
    boolean reached(int open, int active, boolean callersWait) {
        if (!callersWait) {
            return active >= connections;
        }
        return adaptive ? active >= Math.max(1, connections - KEPT) : open >= connections;
    }
}
