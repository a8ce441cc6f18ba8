package io.github.poolsizing.autoconfigure;

import io.github.poolsizing.checks.CheckFailures;
import io.github.poolsizing.checks.Checks;
import io.github.poolsizing.checks.RemoteCallCheck;
import io.github.poolsizing.checks.RequestEndFilter;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.web.client.RestClient;

/** Checks how the application uses its connections. The mode is read for each pool, so no bean depends on it. */
@AutoConfiguration(after = PoolSizingAutoConfiguration.class)
@ConditionalOnBean(PoolPostProcessor.class)
public final class PoolSizingChecksAutoConfiguration {

    @Bean
    Checks poolSizingChecks(PoolPostProcessor processor) {
        return new Checks(processor.pools(), processor.settings());
    }

    @Bean
    CheckFailures poolSizingCheckFailures(Checks checks) {
        return checks.failures();
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    static class Requests {

        @Bean
        RequestEndFilter poolSizingRequestEndFilter(Checks checks) {
            return new RequestEndFilter(checks);
        }
    }

    /** The actuator adds such a bean to the application's registry. */
    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(RestClient.class)
    static class RemoteCalls {

        @Bean
        RemoteCallCheck poolSizingRemoteCallCheck(Checks checks) {
            return new RemoteCallCheck(checks);
        }
    }
}
