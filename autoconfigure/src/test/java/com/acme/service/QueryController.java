package com.acme.service;

import java.sql.Connection;
import java.sql.SQLException;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** Requests that do all their work on one thread. */
@RestController
class QueryController {

    private final Sql sql;

    QueryController(Sql sql) {
        this.sql = sql;
    }

    @GetMapping("/ping")
    String ping() {
        return "ok";
    }

    @GetMapping("/read")
    String read() throws SQLException {
        return sql.query("select 1");
    }

    @GetMapping("/stock")
    String stock() throws SQLException {
        return sql.query("select count(*) from stock");
    }

    @GetMapping("/in-sql/{millis}")
    String inSql(@PathVariable("millis") int millis) throws SQLException {
        return sql.query(millis);
    }

    /** The server runs one of these at a time, so its capacity is the same on any machine and at any size. */
    @GetMapping("/in-turn/{millis}")
    String inTurn(@PathVariable("millis") int millis) throws SQLException {
        return sql.query("select pg_advisory_xact_lock(1), pg_sleep(" + millis / 1000.0 + ")");
    }

    /** A lock that is passed on more slowly the more sessions want it: in 6 ms, and 0.6 ms for each. */
    @GetMapping("/convoy")
    String convoy() throws SQLException {
        return sql.query("select pg_advisory_xact_lock(1),"
                + " pg_sleep(0.006 + 0.0006 * (select count(*) from pg_locks where locktype = 'advisory'))");
    }

    @GetMapping("/in-transaction/{millis}")
    String inTransaction(@PathVariable("millis") int millis) throws Exception {
        return sql.inTransaction(() -> {
            Thread.sleep(millis);
            return "ok";
        });
    }

    @GetMapping("/before-statement/{millis}")
    String beforeStatement(@PathVariable("millis") int millis) throws Exception {
        try (Connection connection = sql.borrow()) {
            Thread.sleep(millis);
            Sql.execute(connection, "select 1");
            return "ok";
        }
    }

    /** Holds {@code depth} connections at once, as {@code REQUIRES_NEW} does. */
    @GetMapping("/nest/{depth}")
    String nest(@PathVariable("depth") int depth) throws Exception {
        return sql.inTransaction(() -> {
            Thread.sleep(20);
            return depth == 1 ? "ok" : nest(depth - 1);
        });
    }
}
