package com.acme.checks;

import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Ends its transaction before it calls out, which open-in-view defeats. */
@RestController
public class Catalogue {

    private final TransactionTemplate transaction;
    private final Partner partner;

    @PersistenceContext
    private EntityManager entities;

    Catalogue(TransactionTemplate transaction, Partner partner) {
        this.transaction = transaction;
        this.partner = partner;
    }

    @GetMapping("/browse")
    void browse() {
        transaction.execute(status -> entities.createNativeQuery("select 1").getSingleResult());
        partner.call(Partner.Client.REST_CLIENT);
    }
}
