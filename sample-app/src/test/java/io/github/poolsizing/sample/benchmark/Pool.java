package io.github.poolsizing.sample.benchmark;

import io.github.poolsizing.sample.Workload;
import java.sql.SQLException;
import java.util.List;

/** What a trial puts load on. */
interface Pool extends AutoCloseable {

    void serve(Workload workload) throws SQLException, InterruptedException;

    /** How many connections it would lend at once, by its own account. */
    int size();

    /** Why it has that size, where it can tell. */
    default List<String> explanation() {
        return List.of();
    }

    @Override
    void close();
}
