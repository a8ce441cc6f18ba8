package io.github.poolsizing.gate;

import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Threads that do the same kind of work. A holder that waits for another thread is rarely of that thread's family.
 *
 * @param executor the thread's name without its last number
 * @param task the outermost method that is not plumbing, which tells the tasks of one executor apart
 * @param handler the same within a web request, which tells endpoints apart; empty for any
 */
public record Family(String executor, String task, String handler) {

    private static final Pattern NUMBER = Pattern.compile("\\d+$");

    private static final Pattern PLUMBING = Pattern.compile(
            "(java|jdk|sun|kotlinx?|reactor|org\\.(springframework|aspectj)|io\\.(micrometer|opentelemetry))\\..*"
                    + "|.*(\\$\\$|\\$Proxy).*");

    public static Family of(Thread thread, StackTraceElement[] innermostFirst) {
        // What lies outside a future is a decorator, which is the same for every task.
        int future = outermost(innermostFirst, Family::runsFuture);
        int request = outermost(innermostFirst, frame -> frame.getClassName().endsWith(".InvocableHandlerMethod"));
        return new Family(
                NUMBER.matcher(thread.getName()).replaceFirst(""),
                methodWithin(innermostFirst, future < 0 ? innermostFirst.length : future),
                methodWithin(innermostFirst, request));
    }

    public Family withAnyHandler() {
        return new Family(executor, task, "");
    }

    private static boolean runsFuture(StackTraceElement frame) {
        return frame.getMethodName().equals("run")
                && frame.getClassName().startsWith("java.util.concurrent.")
                && frame.getClassName().contains("Future");
    }

    private static int outermost(StackTraceElement[] frames, Predicate<StackTraceElement> test) {
        int i = frames.length - 1;
        while (i >= 0 && !test.test(frames[i])) {
            i--;
        }
        return i;
    }

    private static String methodWithin(StackTraceElement[] frames, int outer) {
        for (int i = outer - 1; i >= 0; i--) {
            if (!PLUMBING.matcher(frames[i].getClassName()).matches()) {
                return frames[i].getClassName() + "." + frames[i].getMethodName();
            }
        }
        return "";
    }
}
