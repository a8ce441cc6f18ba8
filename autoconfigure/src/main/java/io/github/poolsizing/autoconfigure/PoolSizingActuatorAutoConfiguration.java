package io.github.poolsizing.autoconfigure;

import io.github.poolsizing.actuate.HealthDetails;
import io.github.poolsizing.actuate.PoolSizingEndpoint;
import io.github.poolsizing.actuate.PoolSizingJmxWrites;
import io.github.poolsizing.actuate.PoolSizingMeters;
import io.github.poolsizing.actuate.PoolSizingWebExtension;
import io.github.poolsizing.actuate.WaitObservations;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.observation.ObservationRegistry;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.autoconfigure.health.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.actuate.health.Health;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;

/** Shows the pools through whichever parts of the actuator and Micrometer the application has. */
@AutoConfiguration(after = PoolSizingAutoConfiguration.class)
@ConditionalOnBean(PoolPostProcessor.class)
public final class PoolSizingActuatorAutoConfiguration {

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
    static class EndpointConfiguration {

        /** Read here, because Boot would also let its global default open the writes. */
        private static final String ACCESS = "management.endpoint.poolsizing.access";

        @Bean
        @ConditionalOnAvailableEndpoint
        PoolSizingEndpoint poolSizingEndpoint(PoolPostProcessor processor) {
            return new PoolSizingEndpoint(processor.pools());
        }

        @Bean
        @ConditionalOnAvailableEndpoint
        @ConditionalOnProperty(name = ACCESS, havingValue = "unrestricted")
        PoolSizingJmxWrites poolSizingJmxWrites(PoolSizingEndpoint endpoint) {
            return new PoolSizingJmxWrites(endpoint);
        }

        @Bean
        @ConditionalOnAvailableEndpoint(PoolSizingEndpoint.class)
        @ConditionalOnProperty(name = ACCESS, havingValue = "unrestricted")
        PoolSizingWebExtension.Writable poolSizingWritableWebExtension(
                PoolSizingEndpoint endpoint, Environment environment) {
            return new PoolSizingWebExtension.Writable(endpoint, path(environment));
        }

        @Bean
        @ConditionalOnAvailableEndpoint
        @ConditionalOnMissingBean
        PoolSizingWebExtension poolSizingWebExtension(PoolSizingEndpoint endpoint, Environment environment) {
            return new PoolSizingWebExtension(endpoint, path(environment));
        }

        private static String path(Environment environment) {
            String mapped = environment.getProperty("management.endpoints.web.path-mapping.poolsizing", "");
            return mapped.isBlank() ? "poolsizing" : mapped;
        }
    }

    /** Always up: a pool is at its worst when the instance is busiest, and a restart would pass that load on. */
    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ConditionalOnEnabledHealthIndicator.class)
    static class Boot3HealthConfiguration {

        @Bean
        @ConditionalOnEnabledHealthIndicator("poolsizing")
        HealthIndicator poolsizingHealthIndicator(PoolPostProcessor processor) {
            return () ->
                    Health.up().withDetails(HealthDetails.of(processor.pools())).build();
        }
    }

    /** The same, with the types where Boot 4 has them. */
    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(org.springframework.boot.health.contributor.HealthIndicator.class)
    static class Boot4HealthConfiguration {

        @Bean
        @org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator("poolsizing")
        org.springframework.boot.health.contributor.HealthIndicator poolsizingHealthIndicator(
                PoolPostProcessor processor) {
            return () -> org.springframework.boot.health.contributor.Health.up()
                    .withDetails(HealthDetails.of(processor.pools()))
                    .build();
        }
    }

    /** The registry is asked for late, so that its handlers may depend on a pool. */
    @Bean
    SmartInitializingSingleton poolSizingWaitObservations(
            PoolPostProcessor processor, ObjectProvider<ObservationRegistry> registries) {
        return () -> registries.ifUnique(registry -> WaitObservations.register(processor.pools(), registry));
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(MeterBinder.class)
    static class MetersConfiguration {

        @Bean
        PoolSizingMeters poolSizingMeters(PoolPostProcessor processor) {
            return new PoolSizingMeters(processor.pools());
        }
    }
}
