package com.acme.orders;

import com.acme.Bank;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import java.io.IOException;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfigurationPackage;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.annotation.Import;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;

/** The usual ways in which Spring and Hibernate take a second connection, or keep one longer than it seems. */
@AutoConfigurationPackage
@Import(Orders.Checkout.class)
public class Orders {

    private final ObjectProvider<Orders> self;
    private final ApplicationEventPublisher events;

    @PersistenceContext
    private EntityManager entities;

    Orders(ObjectProvider<Orders> self, ApplicationEventPublisher events) {
        this.self = self;
        this.events = events;
    }

    /** An event. */
    public record Placed() {}

    @Transactional(propagation = Propagation.REQUIRES_NEW)
    public void nest(int levels) {
        entities.persist(new Receipt());
        if (levels > 1) {
            self.getObject().nest(levels - 1);
        }
    }

    @Transactional
    public void place() {
        entities.persist(new Receipt());
        events.publishEvent(new Placed());
    }

    @TransactionalEventListener
    @Transactional(propagation = Propagation.REQUIRES_NEW)
    public void afterCommit(Placed placed) {
        entities.persist(new Receipt());
    }

    @Transactional
    public void issueTicket() {
        entities.persist(new Ticket());
    }

    @RestController
    static class Checkout {

        private final Orders orders;

        Checkout(Orders orders) {
            this.orders = orders;
        }

        @GetMapping("/events")
        SseEmitter events() throws IOException {
            orders.nest(1);
            SseEmitter events = new SseEmitter(60_000L);
            events.send("subscribed");
            return events;
        }

        @GetMapping("/pay")
        String pay() throws InterruptedException {
            orders.nest(1);
            Bank.charge(200);
            return "paid";
        }
    }
}
