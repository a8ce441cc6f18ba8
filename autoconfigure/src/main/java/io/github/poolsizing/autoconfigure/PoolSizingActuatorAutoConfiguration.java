package io.github.poolsizing.autoconfigure;

import io.github.poolsizing.actuate.PoolSizingEndpoint;
import io.github.poolsizing.actuate.PoolSizingMeters;
import io.micrometer.core.instrument.binder.MeterBinder;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Shows the pools through whichever parts of the actuator and Micrometer the application has. */
@AutoConfiguration(after = PoolSizingAutoConfiguration.class)
@ConditionalOnBean(PoolPostProcessor.class)
public final class PoolSizingActuatorAutoConfiguration {

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
    static class EndpointConfiguration {

        @Bean
        @ConditionalOnAvailableEndpoint
        PoolSizingEndpoint poolSizingEndpoint(PoolPostProcessor processor) {
            return new PoolSizingEndpoint(processor.pools());
        }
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
