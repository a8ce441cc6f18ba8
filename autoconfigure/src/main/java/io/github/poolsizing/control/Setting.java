package io.github.poolsizing.control;

import io.github.poolsizing.gate.GateLimits.Scope;

/**
 * What trials choose between: how many may be in SQL at once, and how strictly that applies. Steps depend on measurements
 * only coarsely, so that replicas take the same ones.
 *
 * @param withoutPauses the limit before pauses came to count, or 0 if they have from the start of the suspension
 */
record Setting(int limit, Scope scope, int withoutPauses) {

    /** With this long in SQL for each borrow, callers wait a second or more for each trial, so the first step up is longer. */
    private static final double SLOW_SECONDS = 0.2;

    Setting(int limit, Scope scope) {
        this(limit, scope, 0);
    }

    static Setting ofFormula(Bounds bounds) {
        return new Setting(bounds.formula(), Scope.ABOVE_BASELINE);
    }

    /** What a plain pool would do, at least where holders do not pause. */
    static Setting ofBaseline(Bounds bounds) {
        return new Setting(Math.min(bounds.formula(), bounds.baseline()), Scope.ABOVE_BASELINE);
    }

    boolean suspended() {
        return scope != Scope.ABOVE_BASELINE;
    }

    boolean countsPauses() {
        return scope == Scope.WITH_PAUSES;
    }

    Setting withLimit(int next) {
        return new Setting(next, scope, withoutPauses);
    }

    Setting within(Bounds bounds) {
        return withLimit(Math.min(limit, bounds.ceiling()));
    }

    /** A step up from what is in SQL now. A limit that the baseline exceeds anyway would otherwise move nothing. */
    Setting more(Bounds bounds, Totals recent) {
        if (withoutPauses > 0) {
            return new Setting(withoutPauses, Scope.ALWAYS);
        }
        int baseline = bounds.baseline();
        int now = !exceeded(recent) ? limit : 2 * recent.meanInSql() > baseline ? baseline : baseline / 2;
        boolean slow = Math.min(recent.hold(), recent.inSql() / recent.succeeded()) > SLOW_SECONDS;
        int from = Math.max(limit, now);
        int next = (int) Math.ceil(step(bounds) * from);
        next = bounds.alone() && slow ? Math.max(next, 3 * Math.min(from, baseline)) : next;
        if (suspended() && next < baseline) {
            return new Setting(next, scope);
        }
        return countsPauses() ? ofBaseline(bounds) : new Setting(next, Scope.ABOVE_BASELINE).within(bounds);
    }

    /**
     * A step down. The first one below the baseline goes straight to the formula. Where pauses are short, the next one
     * counts them. So does the one from a limit of 1, which holds the connections that are out to their mean.
     */
    Setting fewer(Bounds bounds, Totals recent) {
        int next = Math.max(1, (int) (limit / step(bounds)));
        if (!suspended() && limit > bounds.baseline()) {
            return new Setting(Math.max(bounds.baseline(), next), Scope.ABOVE_BASELINE);
        }
        if (!suspended()) {
            double pausing = recent.meanOut() - recent.meanInSql();
            next = exceeded(recent) || pausing < 1 ? Math.min(bounds.formula(), limit) : limit / 2;
            next = Math.max(1, Math.min(next, bounds.baseline() / 2));
            return new Setting(next, pausing < 0.5 * next ? Scope.WITH_PAUSES : Scope.ALWAYS);
        }
        int out = (int) (recent.held() / recent.seconds());
        if (!countsPauses() && out < (limit == 1 ? bounds.baseline() : 2 * limit + 1)) {
            // Counting pauses alone may change too little to show, and the search would end there.
            int stepped = Math.max(2, (int) Math.ceil(Math.max(out, limit) / step(bounds)));
            return new Setting(limit == 1 ? Math.max(1, out) : Math.min(limit, stepped), Scope.WITH_PAUSES, limit);
        }
        return withLimit(next);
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
