package io.github.poolsizing.autoconfigure;

import io.github.poolsizing.checks.CheckFailures;
import io.github.poolsizing.checks.Checks;
import io.github.poolsizing.checks.RemoteCallCheck;
import io.github.poolsizing.checks.RequestEndFilter;
import io.micrometer.observation.ObservationRegistry;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.web.client.RestClientCustomizer;
import org.springframework.boot.web.client.RestTemplateCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;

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

    /** Gives Boot's builders a registry first of all, so that the actuator's or the application's own replaces it. */
    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass({RestClient.class, RestClientCustomizer.class})
    static class Boot3Clients {

        @Bean
        @Order(Ordered.HIGHEST_PRECEDENCE)
        RestClientCustomizer poolSizingRestClientCustomizer(RemoteCallCheck check) {
            ObservationRegistry registry = check.newRegistry();
            return builder -> builder.observationRegistry(registry);
        }

        @Bean
        @Order(Ordered.HIGHEST_PRECEDENCE)
        RestTemplateCustomizer poolSizingRestTemplateCustomizer(RemoteCallCheck check) {
            return template -> Templates.observe(template, check);
        }
    }

    /** The same, with the types where Boot 4 has them. */
    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass({RestClient.class, org.springframework.boot.restclient.RestClientCustomizer.class})
    static class Boot4Clients {

        @Bean
        @Order(Ordered.HIGHEST_PRECEDENCE)
        org.springframework.boot.restclient.RestClientCustomizer poolSizingRestClientCustomizer(RemoteCallCheck check) {
            ObservationRegistry registry = check.newRegistry();
            return builder -> builder.observationRegistry(registry);
        }
    }

    /** Boot 4 has marked its support for RestTemplate for removal, so this has a condition of its own. */
    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass({RestTemplate.class, org.springframework.boot.restclient.RestTemplateCustomizer.class})
    @SuppressWarnings("removal")
    static class Boot4Templates {

        @Bean
        @Order(Ordered.HIGHEST_PRECEDENCE)
        org.springframework.boot.restclient.RestTemplateCustomizer poolSizingRestTemplateCustomizer(
                RemoteCallCheck check) {
            return template -> Templates.observe(template, check);
        }
    }

    /** Loaded only where there is a RestTemplate. */
    private static final class Templates {

        /** A builder may be asked to configure a template that has a registry already. */
        static void observe(RestTemplate template, RemoteCallCheck check) {
            if (ObservationRegistry.NOOP.equals(template.getObservationRegistry())) {
                template.setObservationRegistry(check.newRegistry());
            }
        }
    }
}
