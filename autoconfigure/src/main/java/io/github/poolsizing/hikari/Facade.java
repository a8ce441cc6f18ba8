package io.github.poolsizing.hikari;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.metrics.MetricsTrackerFactory;
import io.github.poolsizing.gate.Gate;
import java.sql.Connection;
import java.sql.SQLException;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.cglib.proxy.Callback;
import org.springframework.cglib.proxy.Factory;

/** The bean that the application sees: a subclass of the pool's class that sends borrows through the gate. */
final class Facade implements MethodInterceptor {

    /** Marks the proxy, so that no pool is gated twice. Public because the proxy lives in HikariCP's package. */
    public interface Gated {}

    final HikariDataSource proxy;

    private final HikariDataSource source;
    private final Gate gate;
    private final GatedPool.Borrow borrow;
    private final TrackerSlot tracker;
    private volatile boolean joined;

    Facade(HikariDataSource source, Gate gate, GatedPool.Borrow borrow) {
        this.source = source;
        this.gate = gate;
        this.borrow = borrow;
        ProxyFactory factory = new ProxyFactory(source);
        factory.setProxyTargetClass(true);
        factory.addInterface(Gated.class);
        factory.addAdvice(this);
        factory.setFrozen(true); // so that no advice can be added which the short cut would skip
        // Not opaque: Spring Cloud looks at the class of the target, to spare a running pool from being bound again.
        this.proxy = (HikariDataSource) factory.getProxy(source.getClass().getClassLoader());
        shortCutBorrows((Factory) proxy);
        this.tracker = new TrackerSlot(source, gate);
        joinRunningPool();
    }

    @Override
    public @Nullable Object invoke(MethodInvocation call) throws Throwable {
        Object[] arguments = call.getArguments();
        switch (call.getMethod().getName()) {
            case "evictConnection" -> {
                LentConnection lent = LentConnection.behind(arguments[0]);
                if (lent != null) {
                    source.evictConnection(lent.target);
                    lent.release();
                    return null;
                }
            }
            case "setMetricsTrackerFactory" -> {
                if (arguments[0] instanceof MetricsTrackerFactory factory) {
                    arguments[0] = tracker.wrap(factory);
                }
            }
            case "setMetricRegistry" -> {
                call.proceed();
                tracker.adopt();
                return null;
            }
            case "close" -> gate.close();
            default -> {}
        }
        Object result = call.proceed();
        return result instanceof GateAwareMetrics metrics ? metrics.delegate : result;
    }

    void timedOutAtGate(long waitedNanos) {
        tracker.timedOutAtGate(waitedNanos);
    }

    boolean metersMissGate() {
        return tracker.missesGate();
    }

    /** Spring's chain of advice would be a third of what a borrow allocates, so borrows leave before it. */
    private void shortCutBorrows(Factory generated) {
        Callback[] callbacks = generated.getCallbacks();
        for (int i = 0; i < callbacks.length; i++) {
            if (callbacks[i] instanceof org.springframework.cglib.proxy.MethodInterceptor chain) {
                callbacks[i] =
                        (org.springframework.cglib.proxy.MethodInterceptor) (self, method, arguments, original) ->
                                arguments.length == 0 && method.getName().equals("getConnection")
                                        ? getConnection()
                                        : chain.intercept(self, method, arguments, original);
            }
        }
        generated.setCallbacks(callbacks);
    }

    private Connection getConnection() throws SQLException {
        try {
            return borrow.get();
        } finally {
            if (!joined) {
                joinRunningPool();
            }
        }
    }

    private void joinRunningPool() {
        Object pool = source.getHikariPoolMXBean();
        if (pool != null) {
            // Boot's jdbc.connections.* meters read this private field, which a proxy has a blank copy of.
            new DirectFieldAccessor(proxy).setPropertyValue("pool", pool);
            tracker.adopt();
            joined = true;
        }
    }
}
