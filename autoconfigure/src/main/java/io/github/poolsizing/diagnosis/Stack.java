package io.github.poolsizing.diagnosis;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A thread's frames, innermost first, read for what they say about the connection that it holds. */
final class Stack {

    private static final Pattern LAMBDA = Pattern.compile("lambda\\$(.+?)\\$.*");

    /** A virtual thread parks in order to sleep, and an executor's thread while it has no task. */
    private static final Set<String> NO_WAIT = Set.of("sleep", "getTask", "awaitWork");

    /** Sockets, and clients that park their caller while another thread does the talking. */
    private static final Pattern CLIENT =
            Pattern.compile("(jdk\\.internal\\.net\\.http|sun\\.nio\\.ch|okhttp3|io\\.grpc\\.stub"
                    + "|org\\.(springframework\\.http\\.client|apache\\.(hc|http|kafka\\.clients\\.producer)))\\..*");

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

    boolean inRequest() {
        return any(frame -> frame.getClassName().endsWith(".InvocableHandlerMethod"));
    }

    /** Whether it waits for another thread, by whatever means. */
    boolean awaitsTask() {
        return !frames.isEmpty()
                && frames.get(0).getMethodName().matches("park.*|wait.*")
                && !any(frame -> isPool(frame) || NO_WAIT.contains(frame.getMethodName()))
                && !callsOut();
    }

    /** Whether it waits for another service. */
    private boolean callsOut() {
        return !any(Stack::isPool)
                && any(frame -> CLIENT.matcher(frame.getClassName()).matches());
    }

    /**
     * The method that holds the connection: the outermost transactional one, else the innermost that is known to borrow,
     * else the request's handler, since open-in-view keeps a connection for the whole request.
     */
    Optional<String> site(Set<String> borrowers) {
        return calledBy(Stack::isTransaction)
                .or(() -> IntStream.of(application)
                        .mapToObj(this::name)
                        .filter(borrowers::contains)
                        .findFirst())
                .or(() -> calledBy(frame -> frame.getClassName().endsWith(".InvocableHandlerMethod")))
                .or(this::innermost);
    }

    /** The innermost method of the application below the site, or else what the site itself called. */
    String doing(String site) {
        if (inSql()) {
            return "SQL";
        }
        if (borrowing()) {
            return "waiting for another connection";
        }
        if (application.length == 0) {
            return "nothing with the connection";
        }
        int innermost = application[0];
        if (!name(innermost).equals(site)) {
            return name(innermost);
        }
        return innermost == 0 ? "computing" : name(innermost - 1);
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
        return frames.stream().anyMatch(test);
    }

    private String name(int frame) {
        String method = LAMBDA.matcher(frames.get(frame).getMethodName()).replaceFirst("$1");
        return frames.get(frame).getClassName() + "." + method;
    }

    private static boolean isPool(StackTraceElement frame) {
        return frame.getClassName().startsWith("com.zaxxer.hikari.");
    }

    private static boolean isTransaction(StackTraceElement frame) {
        return frame.getClassName().endsWith(".TransactionAspectSupport")
                || frame.getClassName().endsWith(".TransactionTemplate");
    }
}
