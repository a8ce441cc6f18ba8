package io.github.poolsizing.hikari;

import io.github.poolsizing.gate.Gate;
import io.github.poolsizing.gate.Lease;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** Stands for one of HikariCP's connections, in order to tell the gate when it is closed. */
final class LentConnection implements InvocationHandler {

    private static final Proxies<Connection> PROXIES = new Proxies<>(Connection.class);

    final Connection target;
    private final Gate gate;
    private final Lease lease;
    private final boolean admitted;

    private LentConnection(Connection target, Gate gate, Lease lease, boolean admitted) {
        this.target = target;
        this.gate = gate;
        this.lease = lease;
        this.admitted = admitted;
    }

    /** {@code admitted} says whether the lease came before the connection, rather than being a mere count of it. */
    static Connection wrap(Connection target, Gate gate, Lease lease, boolean admitted) {
        return PROXIES.create(new LentConnection(target, gate, lease, admitted));
    }

    static @Nullable LentConnection behind(@Nullable Object connection) {
        return connection instanceof Proxy && Proxy.getInvocationHandler(connection) instanceof LentConnection lent
                ? lent
                : null;
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
        String name = method.getName();
        if (name.equals("close")) {
            close();
            return null;
        }
        Object result = Proxies.forward(proxy, target, method, arguments);
        if (result instanceof Statement statement && !name.equals("unwrap")) {
            lease.touch();
            return LentStatement.wrap(statement, method.getReturnType(), (Connection) proxy, lease);
        }
        return result;
    }

    void release() {
        gate.release(lease);
    }

    /** Undoes the borrow in reverse order, so that no count ever exceeds the connections that are really out. */
    private void close() throws SQLException {
        lease.touch();
        if (!admitted) {
            release();
        }
        try {
            target.close();
        } finally {
            release();
        }
    }
}
