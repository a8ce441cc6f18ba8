package io.github.poolsizing.web;

import io.github.poolsizing.gate.Flow;
import io.github.poolsizing.overload.RequestThreads;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.AsyncHandlerInterceptor;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.function.HandlerFunction;

/** Names a request's {@link Flow} by its handler. The actuator's requests, among them health checks, go first. */
public final class FlowInterceptor implements AsyncHandlerInterceptor {

    private final RequestThreads threads;

    public FlowInterceptor(RequestThreads threads) {
        this.threads = threads;
    }

    @Override
    public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler) {
        Object flow = flowOf(request, handler);
        boolean sharesThreads = Flow.enterHandler(flow);
        // A late scrape of metrics is no reason to refuse anybody.
        if (sharesThreads
                && request.getDispatcherType() == DispatcherType.REQUEST
                && (!Flow.HEALTH_CHECK.equals(flow) || RequestFilter.isProbe(request))) {
            threads.asks(flow);
        }
        return true;
    }

    @Override
    public void afterCompletion(
            HttpServletRequest request, HttpServletResponse response, Object handler, @Nullable Exception failure) {
        Flow.leaveHandler();
    }

    @Override
    public void afterConcurrentHandlingStarted(
            HttpServletRequest request, HttpServletResponse response, Object handler) {
        Flow.leaveHandler();
    }

    private static Object flowOf(HttpServletRequest request, Object handler) {
        Object pattern = request.getAttribute(HandlerMapping.BEST_MATCHING_PATTERN_ATTRIBUTE);
        if (!(handler instanceof HandlerMethod method)) {
            // For a default handler, the pattern is the client's path.
            return new Route(handler.getClass(), null, handler instanceof HandlerFunction ? pattern : null);
        }
        // The package differs between Boot versions.
        String type = method.getBeanType().getName();
        boolean actuator = type.startsWith("org.springframework.boot.") && type.contains(".actuate.");
        return actuator ? Flow.HEALTH_CHECK : new Route(method.getBeanType(), method.getMethod(), pattern);
    }
}
