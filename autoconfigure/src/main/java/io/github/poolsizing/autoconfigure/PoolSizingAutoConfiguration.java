package io.github.poolsizing.autoconfigure;

import com.zaxxer.hikari.HikariDataSource;
import io.github.poolsizing.actuate.PoolSizingEndpoint;
import io.github.poolsizing.actuate.PoolSizingMeters;
import io.github.poolsizing.settings.Settings;
import io.micrometer.core.instrument.binder.MeterBinder;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;

/** Sizes every HikariCP pool of the application. It depends on no other auto-configuration, and so needs no order. */
@AutoConfiguration
@ConditionalOnClass(HikariDataSource.class)
@Conditional(OnEnabledCondition.class)
public final class PoolSizingAutoConfiguration {

    @Bean
    static PoolPostProcessor poolSizingPostProcessor(Environment environment, ConfigurableListableBeanFactory beans) {
        return new PoolPostProcessor(Settings.read(environment), beans);
    }

    @Bean
    PoolsLifecycle poolSizingLifecycle(PoolPostProcessor processor) {
        return new PoolsLifecycle(processor.pools());
    }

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
