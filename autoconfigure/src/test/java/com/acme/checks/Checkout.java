package com.acme.checks;

import com.acme.checks.Partner.Client;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Sound and unsound uses of connections. A parameter {@code pool} is the name of a DataSource bean. */
@RestController
public class Checkout {

    private final ApplicationContext context;
    private final Partner partner;
    private final List<Connection> kept = new CopyOnWriteArrayList<>();
    private volatile CompletableFuture<String> answer;

    Checkout(ApplicationContext context, Partner partner) {
        this.context = context;
        this.partner = partner;
    }

    @GetMapping("/pay")
    @Transactional
    public void pay(@RequestParam(defaultValue = "REST_CLIENT") Client client) {
        partner.call(client);
    }

    @GetMapping("/pay-or-fall-back")
    @Transactional
    public String payOrFallBack() {
        try {
            partner.call(Client.REST_CLIENT);
            return "paid";
        } catch (RuntimeException e) {
            return "later";
        }
    }

    @GetMapping("/known")
    @Transactional
    public void knownOffender() {
        partner.call(Client.REST_CLIENT);
    }

    @GetMapping("/query-then-call")
    public void queryThenCall(@RequestParam String pool) {
        query(pool);
        partner.call(Client.REST_CLIENT);
    }

    /** Opens this many transactions inside each other, each with a query. */
    @GetMapping("/nest")
    public void nest(@RequestParam String pool, @RequestParam int depth) {
        newTransaction(pool).executeWithoutResult(status -> {
            query(pool);
            if (depth > 1) {
                nest(pool, depth - 1);
            }
        });
    }

    public void callInNewTransaction(String pool, boolean afterQuery) {
        newTransaction(pool).executeWithoutResult(status -> {
            if (afterQuery) {
                query(pool);
            }
            partner.call(Client.REST_CLIENT);
        });
    }

    @GetMapping("/leak")
    public String leak(@RequestParam String pool) throws SQLException {
        kept.add(source(pool).getConnection());
        return "done";
    }

    @GetMapping("/sometimes")
    public void leakSometimes(@RequestParam boolean leak) throws SQLException {
        Connection connection = source("dataSource").getConnection();
        if (leak) {
            kept.add(connection);
        } else {
            connection.close();
        }
    }

    /** Holds a connection until the test completes {@link #answer()}. */
    @GetMapping("/stream")
    public CompletableFuture<String> stream() throws SQLException {
        kept.add(source("dataSource").getConnection());
        answer = new CompletableFuture<>();
        return answer;
    }

    public CompletableFuture<String> answer() {
        return answer;
    }

    /** The connections that the handlers have left open. */
    public List<Connection> kept() {
        return kept;
    }

    public void closeKept() throws SQLException {
        for (Connection connection : kept) {
            connection.close();
        }
        kept.clear();
    }

    private void query(String pool) {
        new JdbcTemplate(source(pool)).execute("select 1");
    }

    private TransactionTemplate newTransaction(String pool) {
        TransactionTemplate template = new TransactionTemplate(new DataSourceTransactionManager(source(pool)));
        template.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
        return template;
    }

    private DataSource source(String pool) {
        return context.getBean(pool, DataSource.class);
    }
}
