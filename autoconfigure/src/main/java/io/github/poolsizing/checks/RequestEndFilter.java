package io.github.poolsizing.checks;

import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.springframework.core.Ordered;
import org.springframework.web.filter.OncePerRequestFilter;

/** Tells the {@link RequestCheck} where a request begins and ends. */
public final class RequestEndFilter extends OncePerRequestFilter implements Ordered {

    private final RequestCheck check;

    public RequestEndFilter(Checks checks) {
        this.check = checks.requests();
    }

    /** Outside every filter that may hold a connection for the request, such as that of open-in-view. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE + 1;
    }

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        check.enter();
        try {
            chain.doFilter(request, response);
        } catch (ServletException | IOException | RuntimeException | Error e) {
            leave(request).ifPresent(e::addSuppressed);
            throw e;
        }
        Optional<CheckFailedException> failure = leave(request);
        if (failure.isPresent()) {
            throw failure.get();
        }
    }

    private Optional<CheckFailedException> leave(HttpServletRequest request) {
        List<RequestBorrow> held = check.leave();
        if (held.isEmpty()) {
            return Optional.empty();
        }
        if (request.isAsyncStarted()) {
            Checks.safely(() -> request.getAsyncContext().addListener(new Completion(held)));
            return Optional.empty();
        }
        return check.endedOnThisThread(held);
    }

    /** The server completes a request after a timeout or an error too. */
    private final class Completion implements AsyncListener {

        private final List<RequestBorrow> held;

        Completion(List<RequestBorrow> held) {
            this.held = held;
        }

        @Override
        public void onComplete(AsyncEvent event) {
            check.ended(held);
        }

        /** The server drops its listeners when a request goes asynchronous again. */
        @Override
        public void onStartAsync(AsyncEvent event) {
            event.getAsyncContext().addListener(this);
        }

        @Override
        public void onTimeout(AsyncEvent event) {}

        @Override
        public void onError(AsyncEvent event) {}
    }
}
