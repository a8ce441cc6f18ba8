package com.acme.service;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.Semaphore;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.core.env.Environment;
import org.springframework.web.filter.OncePerRequestFilter;

/** Lets a fixed number of requests into one route, and refuses the others at once. */
@ConditionalOnProperty("bulkhead.path")
class Bulkhead extends OncePerRequestFilter {

    private final String path;
    private final Semaphore permits;

    Bulkhead(Environment environment) {
        path = environment.getRequiredProperty("bulkhead.path");
        permits = new Semaphore(environment.getRequiredProperty("bulkhead.permits", Integer.class));
    }

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        if (!request.getRequestURI().equals(path)) {
            chain.doFilter(request, response);
        } else if (permits.tryAcquire()) {
            try {
                chain.doFilter(request, response);
            } finally {
                permits.release();
            }
        } else {
            response.setStatus(HttpServletResponse.SC_SERVICE_UNAVAILABLE);
            response.setHeader("Retry-After", "1");
        }
    }
}
