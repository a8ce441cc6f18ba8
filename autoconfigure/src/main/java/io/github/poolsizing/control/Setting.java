package io.github.poolsizing.control;

import io.github.poolsizing.gate.GateLimits.Scope;

/**
 * What trials choose between: how many may be in SQL at once, and how strictly that applies. Steps depend on measurements
 * only coarsely, so that replicas take the same ones.
 */
record Setting(int limit, Scope scope) {

    static Setting ofFormula(Bounds bounds) {
        return new Setting(bounds.formula(), Scope.ABOVE_BASELINE);
    }

    boolean suspended() {
        return scope != Scope.ABOVE_BASELINE;
    }

    boolean countsPauses() {
        return scope == Scope.WITH_PAUSES;
    }

    Setting within(Bounds bounds) {
        return new Setting(Math.min(limit, bounds.ceiling()), scope);
    }

    /** A step up from what is in SQL now. A limit that the baseline exceeds anyway would otherwise move nothing. */
    Setting more(Bounds bounds, Totals recent) {
        int baseline = bounds.baseline();
        int now = !exceeded(recent) ? limit : 2 * recent.meanInSql() > baseline ? baseline : baseline / 2;
        int next = (int) Math.ceil(step(bounds) * Math.max(limit, now));
        if (suspended() && next < baseline) {
            return new Setting(next, scope);
        }
        return countsPauses() ? ofFormula(bounds) : new Setting(next, Scope.ABOVE_BASELINE).within(bounds);
    }

    /**
     * A step down. The first one below the baseline goes straight to the formula. Where a lower limit in SQL would be too
     * large a step, or none is left, the next one counts pauses.
     */
    Setting fewer(Bounds bounds, Totals recent) {
        int next = Math.max(1, (int) (limit / step(bounds)));
        if (!suspended() && limit > bounds.baseline()) {
            return new Setting(Math.max(bounds.baseline(), next), Scope.ABOVE_BASELINE);
        }
        if (!suspended()) {
            next = exceeded(recent) ? Math.min(bounds.formula(), limit) : limit / 2;
            next = Math.max(1, Math.min(next, bounds.baseline() / 2));
            boolean hardlyPauses = recent.meanOut() - recent.meanInSql() < 0.5 * next;
            return new Setting(next, hardlyPauses ? Scope.WITH_PAUSES : Scope.ALWAYS);
        }
        if (!countsPauses() && recent.meanOut() < (limit == 1 ? bounds.baseline() : 2 * limit + 1)) {
            return new Setting(Math.max(limit, (int) Math.round(recent.meanOut() / 2)), Scope.WITH_PAUSES);
        }
        return new Setting(next, scope);
    }

    /** True if it is the baseline, and not the limit, that lets callers in. */
    private boolean exceeded(Totals recent) {
        return !suspended() && recent.meanInSql() > limit + 1;
    }

    /** A fleet's trials cannot wait for connections to open, so its steps are shorter. */
    private static double step(Bounds bounds) {
        return bounds.alone() ? 2 : 1.5;
    }
}
