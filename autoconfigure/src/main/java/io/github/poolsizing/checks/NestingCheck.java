package io.github.poolsizing.checks;

import io.github.poolsizing.gate.Lease;
import io.github.poolsizing.settings.Check;
import java.util.List;

/** Catches a thread that asks one pool for more connections than {@code connections-per-thread}. */
final class NestingCheck {

    private NestingCheck() {}

    static void beforeBorrow(CheckedPool pool) {
        List<Lease> held = pool.held();
        if (held.size() >= pool.connectionsPerThread()) {
            pool.caught(Check.NESTED_TOO_DEEP, held.get(0), site -> offence(pool, held, site));
        }
    }

    private static Offence offence(CheckedPool pool, List<Lease> held, CallSite site) {
        int depth = held.size() + 1;
        return Offence.in(
                site.holder(),
                Check.NESTED_TOO_DEEP,
                site.describe() + " needs " + depth + " connections of pool '" + pool.name()
                        + "' on one thread, and connections-per-thread allows " + pool.connectionsPerThread()
                        + ". Enough such threads at once can deadlock a pool.",
                "Do the inner work in the same transaction or after it, or set poolsizing.connections-per-thread="
                        + depth + "." + pool.openInViewRemedy(),
                () -> held.stream().anyMatch(Lease::handedOff));
    }
}
