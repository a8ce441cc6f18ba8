package io.github.poolsizing.autoconfigure;

import com.zaxxer.hikari.HikariDataSource;
import io.github.poolsizing.settings.Settings;
import io.github.poolsizing.web.FlowInterceptor;
import io.github.poolsizing.web.RefusalResolver;
import io.github.poolsizing.web.RequestFilter;
import io.github.poolsizing.web.WebServerThreads;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.core.env.Environment;
import org.springframework.web.servlet.handler.MappedInterceptor;

/** Sizes every HikariCP pool of the application. It depends on no other auto-configuration, and so needs no order. */
@AutoConfiguration
@ConditionalOnClass(HikariDataSource.class)
@Conditional(OnEnabledCondition.class)
@ImportRuntimeHints(PoolSizingRuntimeHints.class)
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
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    static class Requests {

        @Bean
        RequestFilter poolSizingRequestFilter(PoolPostProcessor processor) {
            return new RequestFilter(processor.pools().requestThreads());
        }

        @Bean
        WebServerThreads poolSizingWebServerThreads(ApplicationContext context, PoolPostProcessor processor) {
            return new WebServerThreads(context, processor.pools().requestThreads());
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = {"org.springframework.web.servlet.handler.MappedInterceptor", "jakarta.servlet.Servlet"})
    static class Handlers {

        /** Every handler mapping picks up such a bean, the actuator's too. */
        @Bean
        MappedInterceptor poolSizingFlowInterceptor(PoolPostProcessor processor) {
            return new MappedInterceptor(
                    null, new FlowInterceptor(processor.pools().requestThreads()));
        }

        @Bean
        RefusalResolver poolSizingRefusalResolver() {
            return new RefusalResolver();
        }
    }
}
