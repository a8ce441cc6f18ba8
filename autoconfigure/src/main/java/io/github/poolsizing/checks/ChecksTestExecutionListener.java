package io.github.poolsizing.checks;

import java.util.List;
import java.util.stream.Collectors;
import org.springframework.context.ApplicationContext;
import org.springframework.test.context.TestContext;
import org.springframework.test.context.support.AbstractTestExecutionListener;

/** Fails a test during which a check has failed, even where the exception never reached the test. */
public final class ChecksTestExecutionListener extends AbstractTestExecutionListener {

    /** Outside the test's transaction, and inside the listener that closes a dirty context. */
    @Override
    public int getOrder() {
        return 3900;
    }

    @Override
    public void beforeTestMethod(TestContext test) {
        TestTransactions.testBegins(test.getTestClass(), test.getTestMethod().getName());
    }

    @Override
    public void afterTestMethod(TestContext test) {
        TestTransactions.testEnded();
        List<CheckFailedException> failures = failures(test);
        if (!failures.isEmpty()) {
            throw new AssertionError(
                    failures.stream().map(Throwable::getMessage).collect(Collectors.joining("\n")), failures.get(0));
        }
    }

    private static List<CheckFailedException> failures(TestContext test) {
        if (!test.hasApplicationContext()) {
            return List.of();
        }
        ApplicationContext context;
        try {
            context = test.getApplicationContext();
        } catch (IllegalStateException closedByTheTest) {
            return List.of();
        }
        return context.getBeansOfType(CheckFailures.class, false, false).values().stream()
                .flatMap(failures -> failures.take().stream())
                .toList();
    }
}
