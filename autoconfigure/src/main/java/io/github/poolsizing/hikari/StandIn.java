package io.github.poolsizing.hikari;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.metrics.MetricsTrackerFactory;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.cglib.proxy.Factory;
import org.springframework.util.ClassUtils;

/**
 * The bean that the application sees: a Spring proxy of the pool's class. It sends borrows through the gate, hides what
 * the starter has written to the pool, and passes every other call on.
 *
 * <p>A subclass written at build time would not do. It could not extend the application's own subclass or follow the
 * methods that each HikariCP adds, and Spring Cloud would close it on a refresh: it spares a pool by the name of its
 * class, and looks only through Spring's proxies.
 */
public final class StandIn implements MethodInterceptor {

    /** Marks the proxy, so that no pool is gated twice. Public because the proxy lives in HikariCP's package. */
    public interface Gated {}

    private static final String BUILDER = "org.springframework.boot.jdbc.DataSourceBuilder";

    /** Enough to see past the proxy's own frames. */
    private static final int CALLER_DEPTH = 16;

    private final HikariDataSource source;
    private final GatedPool pool;

    private StandIn(GatedPool pool) {
        this.source = pool.source;
        this.pool = pool;
    }

    /** Whether the class of this pool has a {@code getConnection()} of its own. */
    public static boolean overridesBorrow(HikariDataSource pool) {
        return ClassUtils.getMethod(pool.getClass(), "getConnection", new Class<?>[0])
                        .getDeclaringClass()
                != HikariDataSource.class;
    }

    /** Generates the proxy's class. During AOT processing Spring then adds it to the application. */
    public static Class<?> classFor(Class<?> poolClass) {
        ProxyFactory factory = factory();
        factory.setTargetClass(poolClass);
        return factory.getProxyClass(poolClass.getClassLoader());
    }

    static HikariDataSource create(GatedPool pool) {
        HikariDataSource source = pool.source;
        ProxyFactory factory = factory();
        factory.setTarget(source);
        factory.addAdvice(new StandIn(pool));
        Object proxy = factory.getProxy(source.getClass().getClassLoader());
        // Advice added later would never see a borrow. Freezing first would give a class that differs from run to run.
        factory.setFrozen(true);
        shortenBorrows((Factory) proxy, pool.borrows());
        shareFields(source, proxy);
        return (HikariDataSource) proxy;
    }

    /** A proxy's fields are blank. Boot's jdbc.connections.* meters read one of them, and a subclass may expose its own. */
    static void shareFields(HikariDataSource source, Object proxy) {
        PrivateFields.attempt(
                "give the stand-in the pool's fields", () -> PrivateFields.share(source, proxy, HikariConfig.class));
    }

    /** Spring builds a chain for each call, which takes a sixth of a borrow's time. Its first callback runs the advice. */
    private static void shortenBorrows(Factory proxy, Borrows borrows) {
        var advice = (org.springframework.cglib.proxy.MethodInterceptor) proxy.getCallback(0);
        proxy.setCallback(0, (org.springframework.cglib.proxy.MethodInterceptor) (self, method, arguments, parent) ->
                arguments.length == 0 && method.getName().equals("getConnection")
                        ? borrows.borrow()
                        : advice.intercept(self, method, arguments, parent));
    }

    private static ProxyFactory factory() {
        ProxyFactory factory = new ProxyFactory();
        factory.setProxyTargetClass(true);
        factory.addInterface(Gated.class);
        return factory;
    }

    @Override
    public @Nullable Object invoke(MethodInvocation call) throws Throwable {
        String name = call.getMethod().getName();
        return switch (call.getArguments().length) {
            case 0 -> withoutArgument(name, call);
            case 1 -> withArgument(name, call.getArguments()[0], call);
            default -> call.proceed();
        };
    }

    private @Nullable Object withoutArgument(String name, MethodInvocation call) throws Throwable {
        if (name.equals("getMaximumPoolSize")) {
            return pool.capacity().lent();
        }
        if (name.equals("getMinimumIdle")) {
            return pool.capacity().keptOpen();
        }
        if (name.equals("close")) {
            pool.gate().close();
        }
        if (name.equals("validate")) {
            pool.ownSettings().validate();
            return null;
        }
        Object result = call.proceed();
        return result instanceof GateAwareMetrics metrics ? metrics.delegate : result;
    }

    private @Nullable Object withArgument(String name, @Nullable Object argument, MethodInvocation call)
            throws Throwable {
        if (name.equals("evictConnection") && argument instanceof LentConnection lent) {
            source.evictConnection(lent.target);
            lent.lease().release();
        } else if (name.equals("setMaximumPoolSize") && argument instanceof Integer size) {
            call.proceed();
            pool.ownSettings().maximumWasSet(size);
        } else if (name.equals("setMinimumIdle") && argument instanceof Integer size) {
            call.proceed();
            pool.ownSettings().minimumIdleWasSet(size);
        } else if (name.equals("setMetricsTrackerFactory") && argument instanceof MetricsTrackerFactory factory) {
            source.setMetricsTrackerFactory(new GateAwareMetrics(factory, pool));
            pool.metrics.adopt();
        } else if (name.equals("setMetricRegistry")) {
            call.proceed();
            pool.metrics.adopt();
        } else if (name.equals("copyStateTo") && argument instanceof HikariConfig copy) {
            pool.ownSettings().copyTo(copy);
        } else if (name.equals("unwrap") && DataSource.class.equals(argument) && calledByBuilder()) {
            return new WayToSource(source);
        } else {
            return call.proceed();
        }
        return null;
    }

    /** {@code derivedFrom} instantiates the class of what it unwraps, and a proxy's class is of no use without advice. */
    private static boolean calledByBuilder() {
        return StackWalker.getInstance()
                .walk(frames -> frames.limit(CALLER_DEPTH)
                        .anyMatch(frame -> frame.getClassName().equals(BUILDER)));
    }

    /** Spring returns the proxy in place of its target, so the builder gets to the target by unwrapping once more. */
    private static final class WayToSource extends HikariDataSource {

        private final HikariDataSource source;

        WayToSource(HikariDataSource source) {
            this.source = source;
        }

        @Override
        public <T> T unwrap(Class<T> type) throws SQLException {
            return source.unwrap(type);
        }
    }
}
