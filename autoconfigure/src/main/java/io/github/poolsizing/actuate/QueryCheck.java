package io.github.poolsizing.actuate;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.InvocationContext;
import org.springframework.boot.actuate.endpoint.invoke.OperationInvoker;
import org.springframework.boot.actuate.endpoint.invoke.OperationParameter;
import org.springframework.boot.actuate.endpoint.invoke.OperationParameters;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

/** Refuses the query parameters that Boot would drop or join, so that no answer is to another question than was asked. */
final class QueryCheck implements OperationInvoker {

    private static final Pattern STRAY_PERCENT = Pattern.compile("(?:^|&)([^=&]*)=[^&]*%(?!\\p{XDigit}{2})");

    private final List<String> known;
    private final OperationInvoker operation;

    QueryCheck(OperationParameters parameters, OperationInvoker operation) {
        this.known = parameters.stream().map(OperationParameter::getName).toList();
        this.operation = operation;
    }

    @Override
    public @Nullable Object invoke(InvocationContext context) {
        Optional<String> fault = undecodable()
                .or(() -> context.getArguments().entrySet().stream()
                        .flatMap(argument -> fault(argument).stream())
                        .findFirst());
        return fault.isPresent() ? PoolSizingWebExtension.badRequest(fault.get()) : operation.invoke(context);
    }

    private Optional<String> fault(Map.Entry<String, Object> argument) {
        String name = argument.getKey();
        Object value = argument.getValue();
        if (!known.contains(name)) {
            List<String> choices =
                    known.stream().filter(each -> !each.equals("pool")).toList();
            return Optional.of(name + " is not a parameter. Use " + String.join(", ", choices) + ".");
        }
        if (value instanceof Collection) {
            return Optional.of(name + " is given more than once.");
        }
        return value == null || value.toString().isBlank()
                ? Optional.of(name + " has no value. Give it one, or leave it out.")
                : Optional.empty();
    }

    /** Tomcat 10 drops a parameter such as {@code share=25%}. Other servers read it or refuse it themselves. */
    private static Optional<String> undecodable() {
        String query = RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes servlet
                ? servlet.getRequest().getQueryString()
                : null;
        return STRAY_PERCENT
                .matcher(query == null ? "" : query)
                .results()
                .findFirst()
                .map(match -> match.group(1) + " has a bare percent sign. Leave it out, or write it as %25.");
    }
}
