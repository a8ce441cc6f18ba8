package io.github.poolsizing.sample;

import io.micrometer.observation.ObservationRegistry;
import org.springframework.core.env.Environment;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;

/** A route that calls another service inside a transaction, which the checks catch, and the same route done right. */
@RestController
class ExchangeController {

    private final JdbcClient jdbc;
    private final Environment environment;
    private final RestClient partner;

    ExchangeController(JdbcClient jdbc, Environment environment, ObservationRegistry observations) {
        this.jdbc = jdbc;
        this.environment = environment;
        this.partner = RestClient.builder().observationRegistry(observations).build();
    }

    @GetMapping("/accounts/{id}/in-euros")
    @Transactional
    double inEuros(@PathVariable int id) {
        return balance(id) * fetchRate();
    }

    /** With no transaction around both, the connection is back before the call begins. */
    @GetMapping("/accounts/{id}/in-euros-fixed")
    double inEurosFixed(@PathVariable int id) {
        return balance(id) * fetchRate();
    }

    /** Stands for the other service. */
    @GetMapping("/partner/rate")
    double rate() {
        return 0.9;
    }

    private long balance(int id) {
        return jdbc.sql("select coalesce(sum(balance), 0) from poolsizing_sample.accounts where aid = ?")
                .param(id)
                .query(Long.class)
                .single();
    }

    private double fetchRate() {
        String port = environment.getRequiredProperty("local.server.port");
        return partner.get()
                .uri("http://127.0.0.1:" + port + "/partner/rate")
                .retrieve()
                .requiredBody(Double.class);
    }
}
