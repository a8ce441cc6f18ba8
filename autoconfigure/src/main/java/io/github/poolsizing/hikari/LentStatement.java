package io.github.poolsizing.hikari;

import io.github.poolsizing.gate.Lease;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Stands for a statement, in order to see it fail and to lead {@code getConnection()} back to the gate. */
final class LentStatement implements InvocationHandler {

    private static final Map<Class<?>, Proxies<?>> PROXIES = Map.of(
            Statement.class, new Proxies<>(Statement.class),
            PreparedStatement.class, new Proxies<>(PreparedStatement.class),
            CallableStatement.class, new Proxies<>(CallableStatement.class));

    private final Statement target;
    private final Connection connection;
    private final Lease lease;

    private LentStatement(Statement target, Connection connection, Lease lease) {
        this.target = target;
        this.connection = connection;
        this.lease = lease;
    }

    static Object wrap(Statement target, Class<?> type, Connection connection, Lease lease) {
        return Objects.requireNonNull(PROXIES.get(type)).create(new LentStatement(target, connection, lease));
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
        String name = method.getName();
        if (!name.startsWith("execute")) {
            Object result = Proxies.forward(proxy, target, method, arguments);
            return name.equals("getConnection") ? connection : result;
        }
        lease.touch();
        try {
            Object result = Proxies.forward(proxy, target, method, arguments);
            lease.failed(false);
            return result;
        } catch (SQLException e) {
            // A violated constraint (class 23) is an answer that many applications expect, and real work for the
            // server.
            String state = e.getSQLState();
            lease.failed(state == null || !state.startsWith("23"));
            throw e;
        }
    }
}
