package io.github.poolsizing.database;

import java.sql.Connection;
import java.sql.SQLException;

/** Bounds the starter's own calls on a connection, where its driver has a network timeout. */
public final class NetworkTimeout implements AutoCloseable {

    private final Connection driver;
    private final int usual;

    /** It goes past HikariCP, which would evict a connection whose driver answers that it has no such feature. */
    public NetworkTimeout(Connection connection, int millis) throws SQLException {
        this.driver = connection.unwrap(Connection.class);
        this.usual = swap(driver, millis);
    }

    @Override
    public void close() {
        swap(driver, usual);
    }

    private static int swap(Connection driver, int millis) {
        try {
            int before = driver.getNetworkTimeout();
            driver.setNetworkTimeout(Runnable::run, millis);
            return before;
        } catch (SQLException | RuntimeException | AbstractMethodError unsupportedOrClosed) {
            return 0;
        }
    }
}
