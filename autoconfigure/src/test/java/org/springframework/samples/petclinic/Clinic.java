package org.springframework.samples.petclinic;

import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.springframework.boot.autoconfigure.AutoConfigurationPackage;
import org.springframework.context.annotation.Import;
import org.springframework.stereotype.Controller;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.servlet.View;

/** An application whose package looks like a library's, and which renders its pages under open-in-view. */
@AutoConfigurationPackage
@Import(Clinic.Pages.class)
public class Clinic {

    @PersistenceContext
    private EntityManager entities;

    @Transactional(readOnly = true)
    public void findOwners() {
        entities.createNativeQuery("select 1 from pg_sleep(0.1)").getResultList();
    }

    @Controller
    static class Pages {

        private final Clinic clinic;

        Pages(Clinic clinic) {
            this.clinic = clinic;
        }

        @GetMapping("/owners")
        View owners() {
            clinic.findOwners();
            return (model, request, response) ->
                    LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
        }
    }
}
