package io.github.poolsizing.checks;

import io.github.poolsizing.gate.Lease;
import io.github.poolsizing.settings.Check;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationPredicate;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.http.HttpRequest;
import org.springframework.http.client.observation.ClientRequestObservationContext;

/**
 * Catches an HTTP call by a thread that holds a connection. It is a predicate rather than a handler, so that it also
 * sees calls whose observations are switched off, and so that it throws before any timer or span has started.
 */
public final class RemoteCallCheck implements ObservationPredicate, Ordered {

    private final Checks checks;

    public RemoteCallCheck(Checks checks) {
        this.checks = checks;
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public boolean test(String name, Observation.Context context) {
        if (context instanceof ClientRequestObservationContext call) {
            Checks.safely(() -> checks.pools().forEach(pool -> check(pool, call.getCarrier())));
        }
        return true;
    }

    private static void check(CheckedPool pool, @Nullable HttpRequest request) {
        List<Lease> held = pool.held();
        if (held.isEmpty()) {
            return;
        }
        pool.caught(
                Check.REMOTE_CALL_WHILE_HOLDING,
                held.get(0),
                site -> Offence.in(
                        site.holder(),
                        Check.REMOTE_CALL_WHILE_HOLDING,
                        site.describe() + " calls " + host(request) + " over HTTP while it holds a connection of pool '"
                                + pool.name() + "'. If that service slows down, the pool runs out.",
                        "Make the call before the transaction begins or after the connection is given back."
                                + pool.openInViewRemedy(),
                        () -> held.stream().allMatch(Lease::handedOff)));
    }

    /** Any other part of a URL may hold a secret. */
    private static String host(@Nullable HttpRequest request) {
        String host = request == null ? null : request.getURI().getHost();
        return host != null ? host : "another service";
    }
}
