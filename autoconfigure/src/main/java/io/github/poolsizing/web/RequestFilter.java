package io.github.poolsizing.web;

import io.github.poolsizing.gate.Flow;
import io.github.poolsizing.overload.RequestThreads;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.regex.Pattern;
import org.springframework.core.Ordered;
import org.springframework.web.filter.OncePerRequestFilter;

/** Tells the gate where a web request begins and ends, and answers a refusal that met a filter or another servlet. */
public final class RequestFilter extends OncePerRequestFilter implements Ordered {

    /** A filter may borrow before the handler is known, and not every health check is the actuator's. */
    private static final Pattern PROBE = Pattern.compile("/(?:healthz?|livez|readyz|liveness|readiness)(?:/|$)");

    private final RequestThreads threads;

    public RequestFilter(RequestThreads threads) {
        this.threads = threads;
    }

    static boolean isProbe(HttpServletRequest request) {
        String path = request.getRequestURI();
        return path != null && PROBE.matcher(path).find();
    }

    /** Inside Boot's observation of the request, which so records the 503, and outside sessions and security. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE + 2;
    }

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        boolean refusable = !isProbe(request) && !(request.getRequestURI() + "/").contains("/actuator/");
        Flow.enterRequest(refusable, threads.requestStarted());
        try {
            chain.doFilter(request, response);
        } catch (ServletException | IOException | RuntimeException e) {
            if (!Refusals.answer(e, response)) {
                throw e;
            }
        } finally {
            Flow.leaveRequest();
        }
    }
}
