package io.github.poolsizing.sample;

import java.util.Optional;
import org.springframework.http.ResponseEntity;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/accounts/{id}")
class AccountController {

    record Account(int id, long balance) {}

    record Deposit(int amount) {}

    private final JdbcClient jdbc;

    AccountController(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    @GetMapping
    ResponseEntity<Account> account(@PathVariable int id) {
        return ResponseEntity.of(find("select aid as id, balance from poolsizing_sample.accounts where aid = ?", id));
    }

    @PostMapping("/deposits")
    ResponseEntity<Account> deposit(@PathVariable int id, @RequestBody Deposit deposit) {
        return ResponseEntity.of(find(
                "update poolsizing_sample.accounts set balance = balance + ? where aid = ? returning aid as id, balance",
                deposit.amount(),
                id));
    }

    private Optional<Account> find(String sql, Object... parameters) {
        return jdbc.sql(sql).params(parameters).query(Account.class).optional();
    }
}
