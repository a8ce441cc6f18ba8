package io.github.poolsizing.checks;

import io.github.poolsizing.gate.Lease;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/** Recognises the connections of a transaction that Spring's test framework has opened. */
final class TestTransactions {

    private static final boolean TRANSACTIONS = ClassUtils.isPresent(
            "org.springframework.transaction.support.TransactionSynchronizationManager",
            TestTransactions.class.getClassLoader());

    private static final Pattern FRAMEWORK = Pattern.compile("org\\.springframework\\.test\\.context\\..*");

    /** What begins a test's transaction, and what runs its {@code @Sql} scripts. */
    private static final Pattern OPENS =
            Pattern.compile("org\\.springframework\\.test\\.context\\.(transaction|jdbc)\\..*");

    /** What fetches a connection for a transaction that is already open, and leaves it with that transaction. */
    private static final Pattern JOINS = Pattern.compile(
            "org\\.springframework\\.jdbc\\.datasource\\.(DataSourceUtils|LazyConnectionDataSourceProxy.*)"
                    + "|org\\.hibernate\\..*\\.LogicalConnectionManagedImpl");

    private static final ThreadLocal<@Nullable RunningTest> TEST = new ThreadLocal<>();

    /** The name that the framework gives to a test's transaction, and the leases that it has had. */
    private record RunningTest(String transaction, List<Lease> leases) {}

    private TestTransactions() {}

    /** True while the framework starts an application context. */
    static boolean frameworkIsCaller() {
        return calledBy(FRAMEWORK);
    }

    static void testBegins(Class<?> testClass, String method) {
        TEST.set(new RunningTest(testClass.getName() + "." + method, new ArrayList<>()));
    }

    static void testEnded() {
        TEST.remove();
    }

    /** Whether the lease that the calling thread is taking is for a test's transaction, which has one per pool. */
    static boolean claims(CheckedPool pool, Lease lease, boolean inRequest) {
        RunningTest test = TEST.get();
        boolean claimed;
        if (test != null
                && TRANSACTIONS
                && test.transaction.equals(TransactionSynchronizationManager.getCurrentTransactionName())) {
            claimed = test.leases.stream().noneMatch(pool::holds) && calledBy(JOINS);
        } else {
            claimed = !inRequest && calledBy(OPENS);
        }
        if (claimed && test != null) {
            test.leases.add(lease);
        }
        return claimed;
    }

    private static boolean calledBy(Pattern classes) {
        return StackWalker.getInstance()
                .walk(frames -> frames.anyMatch(
                        frame -> classes.matcher(frame.getClassName()).matches()));
    }
}
