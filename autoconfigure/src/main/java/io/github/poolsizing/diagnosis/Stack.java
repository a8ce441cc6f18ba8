package io.github.poolsizing.diagnosis;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** A thread's frames, innermost first, read for what they say about the connection that it holds. */
final class Stack {

    static final String SQL = "SQL";

    /** The site of a request whose handler has returned, and which keeps its connection for the view or the body. */
    static final String RESPONSE = "the rendering of a response";

    private static final String LAMBDA = "lambda$";

    /** A virtual thread parks in order to sleep, and an executor's thread while it has no task. */
    private static final Set<String> NO_WAIT = Set.of("sleep", "getTask", "awaitWork");

    /** Sockets, and clients that park their caller while another thread does the talking. */
    private static final List<String> CLIENTS = List.of(
            "jdk.internal.net.http.",
            "sun.nio.ch.",
            "okhttp3.",
            "io.grpc.stub.",
            "org.springframework.http.client.",
            "org.apache.hc.",
            "org.apache.http.",
            "org.apache.kafka.clients.producer.");

    private final List<StackTraceElement> frames;
    private final int[] application;

    Stack(ApplicationCode code, StackTraceElement... frames) {
        this.frames = List.of(frames);
        this.application = code.indexesIn(frames);
    }

    /** The innermost method of the application. In the stack of a borrow, the one that borrowed. */
    Optional<String> innermost() {
        return application.length == 0 ? Optional.empty() : Optional.of(name(application[0]));
    }

    boolean runs(String method) {
        return IntStream.of(application).anyMatch(i -> name(i).equals(method));
    }

    /** Whether it is asking for a further connection. */
    boolean borrowing() {
        return any(frame -> frame.getMethodName().equals("getConnection") && isPool(frame));
    }

    /** Whether it is inside a call on a connection, statement or result set. */
    boolean inSql() {
        return any(Stack::isPool) && !borrowing();
    }

    boolean inTransaction() {
        return any(Stack::isTransaction);
    }

    boolean inJpa() {
        return any(frame -> frame.getClassName().startsWith("org.springframework.orm.jpa."));
    }

    /** Whether it uses the entity manager that Spring binds to the thread, which open-in-view keeps open. */
    boolean inSharedEntityManager() {
        return any(frame -> frame.getClassName().startsWith("org.springframework.orm.jpa.SharedEntityManagerCreator")
                || frame.getClassName().equals("org.springframework.orm.jpa.JpaTransactionManager"));
    }

    boolean inRequest() {
        return any(frame -> isHandlerCall(frame) || isRendering(frame));
    }

    /** Whether it waits for another thread, by whatever means. */
    boolean awaitsTask() {
        return !frames.isEmpty()
                && (frames.get(0).getMethodName().startsWith("park")
                        || frames.get(0).getMethodName().startsWith("wait"))
                && !any(frame -> isPool(frame) || NO_WAIT.contains(frame.getMethodName()))
                && !callsOut();
    }

    /** Whether it waits for another service. */
    private boolean callsOut() {
        return !any(Stack::isPool) && any(frame -> CLIENTS.stream().anyMatch(frame.getClassName()::startsWith));
    }

    /**
     * The method that holds the connection: the outermost transactional one, else the innermost that is known to borrow,
     * else the request's handler, since open-in-view keeps a connection for the whole request.
     */
    Optional<String> site(Set<String> borrowers) {
        return calledBy(Stack::isTransaction)
                .or(() -> any(Stack::isRendering) ? Optional.of(RESPONSE) : Optional.empty())
                .or(() -> IntStream.of(application)
                        .mapToObj(this::name)
                        .filter(borrowers::contains)
                        .findFirst())
                .or(() -> calledBy(Stack::isHandlerCall))
                .or(this::innermost);
    }

    /** The call that the site makes, followed by the innermost method of the application where that is another. */
    String doing(String site) {
        if (inSql()) {
            return SQL;
        }
        if (borrowing()) {
            return "waiting for another connection";
        }
        if (site.equals(RESPONSE)) {
            return "the end of the request";
        }
        int at = 0;
        while (at < application.length && !name(application[at]).equals(site)) {
            at++;
        }
        if (at == application.length) {
            return innermost().orElse("nothing with the connection");
        }
        if (at == 0) {
            return application[0] == 0 ? "computing" : name(application[0] - 1);
        }
        String call = name(application[at - 1]);
        String innermost = name(application[0]);
        return call.equals(innermost) ? call : call + Holder.THEN + innermost;
    }

    /** The application's method that the outermost such frame calls. */
    private Optional<String> calledBy(Predicate<StackTraceElement> caller) {
        int outermost = IntStream.range(0, frames.size())
                .filter(i -> caller.test(frames.get(i)))
                .max()
                .orElse(-1);
        return IntStream.of(application)
                .filter(i -> i < outermost)
                .boxed()
                .max(Integer::compare)
                .map(this::name);
    }

    private boolean any(Predicate<StackTraceElement> test) {
        for (StackTraceElement frame : frames) {
            if (test.test(frame)) {
                return true;
            }
        }
        return false;
    }

    /** As in the source: a lambda has the name of its method, and a generated subclass that of its class. */
    private String name(int frame) {
        String method = frames.get(frame).getMethodName();
        int end = method.indexOf('$', LAMBDA.length() + 1);
        if (method.startsWith(LAMBDA) && end > 0) {
            method = method.substring(LAMBDA.length(), end);
        }
        String type = frames.get(frame).getClassName();
        int generated = ApplicationCode.generatedFrom(type);
        if (generated < 0) {
            return type + "." + method;
        }
        return type.startsWith("$Proxy", generated) ? method : type.substring(0, generated) + "." + method;
    }

    private static boolean isHandlerCall(StackTraceElement frame) {
        return frame.getClassName().endsWith(".InvocableHandlerMethod");
    }

    private static boolean isRendering(StackTraceElement frame) {
        return (frame.getMethodName().equals("render") && frame.getClassName().endsWith(".DispatcherServlet"))
                || frame.getMethodName().equals("writeWithMessageConverters");
    }

    private static boolean isPool(StackTraceElement frame) {
        return frame.getClassName().startsWith("com.zaxxer.hikari.");
    }

    private static boolean isTransaction(StackTraceElement frame) {
        return frame.getClassName().endsWith(".TransactionAspectSupport")
                || frame.getClassName().endsWith(".TransactionTemplate");
    }
}
