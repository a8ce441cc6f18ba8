package io.github.poolsizing.actuate;

import io.github.poolsizing.settings.WhatIf;
import io.github.poolsizing.tuning.PoolTuner;
import java.util.function.Supplier;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.annotation.DeleteOperation;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.EndpointWebExtension;
import org.springframework.lang.Nullable;

/**
 * What HTTP adds to the endpoint: the page, query parameters and status codes. Boot 3.5 takes a parameter as optional
 * only with Spring's own {@link Nullable}.
 */
@EndpointWebExtension(endpoint = PoolSizingEndpoint.class)
public sealed class PoolSizingWebExtension {

    /** The body of a 400. Boot's own error page hides messages by default. */
    public record Problem(String error) implements OperationResponseBody {}

    final PoolSizingEndpoint endpoint;
    private final String path;

    /** Takes the endpoint's path below the actuator's base path. */
    public PoolSizingWebExtension(PoolSizingEndpoint endpoint, String path) {
        this.endpoint = endpoint;
        this.path = path;
    }

    @ReadOperation(produces = Page.HTML)
    public String page() {
        return Page.html(path);
    }

    /** Two segments, so that no file can hide a pool. */
    @ReadOperation(produces = {Page.CSS, Page.SCRIPT})
    public WebEndpointResponse<String> asset(@Selector String folder, @Selector String file) {
        return Page.asset(folder, file);
    }

    @ReadOperation
    public PoolSizingEndpoint.Report pools(@Nullable Boolean timeline) {
        return endpoint.reportAll(tuner -> PoolReport.of(tuner, Boolean.TRUE.equals(timeline)));
    }

    @ReadOperation
    public WebEndpointResponse<OperationResponseBody> pool(
            @Selector String pool,
            @Nullable Boolean timeline,
            @Nullable String replicas,
            @Nullable String databaseCores) {
        return reply(() -> endpoint.report(
                pool,
                tuner -> replicas == null && databaseCores == null
                        ? PoolReport.of(tuner, Boolean.TRUE.equals(timeline))
                        : whatIf(tuner, replicas, databaseCores)));
    }

    private static PoolReport whatIf(PoolTuner tuner, @Nullable String replicas, @Nullable String databaseCores) {
        return PoolReport.supposing(
                tuner,
                tuner.whatIf(
                        replicas == null ? null : WhatIf.replicas(replicas),
                        databaseCores == null ? null : WhatIf.databaseCores(databaseCores)));
    }

    private static WebEndpointResponse<OperationResponseBody> reply(
            Supplier<@org.jspecify.annotations.Nullable PoolReport> operation) {
        try {
            PoolReport report = operation.get();
            return report == null
                    ? new WebEndpointResponse<>(WebEndpointResponse.STATUS_NOT_FOUND)
                    : new WebEndpointResponse<>(report);
        } catch (IllegalArgumentException e) {
            return new WebEndpointResponse<>(
                    new Problem(String.valueOf(e.getMessage())), WebEndpointResponse.STATUS_BAD_REQUEST);
        }
    }

    /** The same with POST and DELETE. A subclass, because Boot allows an endpoint only one web extension. */
    public static final class Writable extends PoolSizingWebExtension {

        public Writable(PoolSizingEndpoint endpoint, String path) {
            super(endpoint, path);
        }

        @WriteOperation
        public WebEndpointResponse<OperationResponseBody> steer(
                @Selector String pool, @Nullable String size, @Nullable String mode) {
            return reply(() -> endpoint.steer(pool, size, mode));
        }

        @DeleteOperation
        public WebEndpointResponse<OperationResponseBody> undo(@Selector String pool) {
            return reply(() -> endpoint.undo(pool));
        }
    }
}
