package io.github.poolsizing.database;

import io.github.poolsizing.sizing.Server;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;

/** How to ask one kind of server. Its queries only read, leave no session state and provoke no error. */
interface Dialect {

    /** Decided without SQL, so that a server which no dialect knows is sent none. */
    boolean speaksTo(DatabaseMetaData metaData) throws SQLException;

    /** Driver properties that mark a pool's connections; none where the URL is another driver's. */
    Map<String, String> tag(String jdbcUrl, Properties properties);

    Server server(Connection connection) throws SQLException;

    Census census(Connection connection) throws SQLException;
}
