package io.github.poolsizing.sample;

import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** Two routes that take a plain pool down, and with it the whole service, when too many ask for them. */
@RestController
class SlowController {

    private final JdbcClient jdbc;

    SlowController(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    @PostMapping("/statements")
    @Transactional
    long mailStatement() throws InterruptedException {
        long balance = jdbc.sql("select balance from poolsizing_sample.branches")
                .query(Long.class)
                .single();
        callSlowPartner();
        return balance;
    }

    /** Keeps the only branch locked for 11 ms, so any database serves about 80 a second. */
    @PostMapping("/audits")
    long audit() {
        return jdbc.sql("update poolsizing_sample.branches set balance = balance returning balance, pg_sleep(0.011)")
                .query((row, number) -> row.getLong(1))
                .single();
    }

    private static void callSlowPartner() throws InterruptedException {
        Thread.sleep(2000);
    }
}
