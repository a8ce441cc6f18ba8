package io.github.poolsizing.api;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;

/**
 * A bean that reads the limits of a database other than PostgreSQL, MariaDB and MySQL. It is asked for each such pool
 * once that has started, and about every 5 minutes while it is in use. Several beans are asked in their order, until one
 * answers. The starter cannot count replicas there, so declare {@code poolsizing.replicas.count} too.
 */
@FunctionalInterface
public interface DatabaseLimitsReader {

    /**
     * Reads the limits, on a thread of the starter's. It may be called for several pools at once.
     *
     * @param connection one of the pool's, with a network timeout of 5 s if the driver has one; leave it open, and its
     *     settings as they are
     * @return empty if this reader does not know the database
     * @throws SQLException gives the finding {@code PROBE_FAILED}; the last answer holds until a later call succeeds
     */
    Optional<DatabaseLimits> read(Connection connection) throws SQLException;
}
