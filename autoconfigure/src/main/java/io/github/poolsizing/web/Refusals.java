package io.github.poolsizing.web;

import io.github.poolsizing.overload.RequestRefusedException;
import jakarta.servlet.http.HttpServletResponse;

/** Turns an early refusal into an answer. */
final class Refusals {

    /** Causes can form a circle. */
    private static final int DEEPEST_CAUSE = 20;

    private Refusals() {}

    /**
     * Says whether the failure was a refusal that it has answered. The answer has no body, because an error page takes
     * another pass through the filters, which may borrow.
     */
    static boolean answer(Throwable failure, HttpServletResponse response) {
        Throwable cause = failure;
        for (int depth = 0; cause != null && depth < DEEPEST_CAUSE; depth++, cause = cause.getCause()) {
            if (cause instanceof RequestRefusedException && !response.isCommitted()) {
                response.resetBuffer();
                response.setStatus(HttpServletResponse.SC_SERVICE_UNAVAILABLE);
                response.setHeader("Retry-After", "1");
                return true;
            }
        }
        return false;
    }
}
