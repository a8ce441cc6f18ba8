package io.github.poolsizing.hikari;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import javax.sql.DataSource;

/** Opens a connection with a pool's address and account that is no part of the pool, and gets none of its init SQL. */
public final class SeparateConnection {

    private SeparateConnection() {}

    /** It may block for as long as the driver does. The caller closes the connection. */
    public static Connection open(GatedPool gated) throws SQLException {
        HikariDataSource source = gated.dataSource();
        if (!(source.getHikariPoolMXBean() instanceof HikariPool pool) || !source.isRunning()) {
            throw new SQLTransientConnectionException("The pool is not running");
        }
        DataSource driver = pool.getUnwrappedDataSource();
        String user = source.getUsername();
        return user == null ? driver.getConnection() : driver.getConnection(user, source.getPassword());
    }
}
