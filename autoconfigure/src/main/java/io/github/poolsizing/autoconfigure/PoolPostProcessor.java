package io.github.poolsizing.autoconfigure;

import com.zaxxer.hikari.HikariDataSource;
import io.github.poolsizing.hikari.StandIn;
import io.github.poolsizing.settings.Settings;
import io.github.poolsizing.tuning.Pools;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.scope.ScopedObject;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.SmartInstantiationAwareBeanPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.core.Ordered;
import org.springframework.core.PriorityOrdered;

/** Meets every DataSource bean, once its properties are bound and before anything else wraps it. */
final class PoolPostProcessor
        implements SmartInstantiationAwareBeanPostProcessor,
                SmartInitializingSingleton,
                DisposableBean,
                PriorityOrdered {

    private final Pools pools = new Pools();
    private final Set<String> met = ConcurrentHashMap.newKeySet();
    private final Set<String> injectedEarly = ConcurrentHashMap.newKeySet();
    private final Settings settings;
    private final PoolFinder finder;
    private final ConfigurableListableBeanFactory beans;

    PoolPostProcessor(Settings settings, ConfigurableListableBeanFactory beans) {
        this.settings = settings;
        this.finder = new PoolFinder(settings, pools);
        this.beans = beans;
    }

    Pools pools() {
        return pools;
    }

    Settings settings() {
        return settings;
    }

    PoolFinder finder() {
        return finder;
    }

    @Override
    public int getOrder() {
        return Ordered.LOWEST_PRECEDENCE;
    }

    /** Spring asks only during AOT processing, where this adds the stand-in's class to the application. */
    @Override
    public Class<?> determineBeanType(Class<?> beanClass, String beanName) {
        return HikariDataSource.class.isAssignableFrom(beanClass)
                        && PoolFinder.finalPart(beanClass).isEmpty()
                ? StandIn.classFor(beanClass)
                : beanClass;
    }

    @Override
    public Object getEarlyBeanReference(Object bean, String beanName) {
        if (bean instanceof HikariDataSource) {
            injectedEarly.add(beanName);
        }
        return bean;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String beanName) {
        if (!(bean instanceof DataSource source) || bean instanceof ScopedObject) {
            return bean;
        }
        met.add(beanName);
        String name = poolName(beanName);
        if (injectedEarly.contains(beanName)) {
            // Spring refuses to start if a bean is replaced after another has received it.
            finder.leave(name, source, "It is part of a circular reference between beans. Break the cycle.");
            return bean;
        }
        return finder.take(name, source, propertyPrefix(beanName), refreshScoped(beanName));
    }

    @Override
    public void afterSingletonsInstantiated() {
        if (AutoConfigurationPackages.has(beans)) {
            pools.applicationCode().setPackages(AutoConfigurationPackages.get(beans));
        }
        Set<String> names = new TreeSet<>();
        boolean moreToCome = registrarInUse() || finder.expectsMore();
        for (String beanName : beans.getBeanNamesForType(DataSource.class, true, false)) {
            names.add(poolName(beanName));
            Object bean = beans.getSingleton(beanName);
            moreToCome |= bean == null;
            if (bean instanceof DataSource source && !(bean instanceof ScopedObject) && !met.contains(beanName)) {
                finder.leave(
                        beanName,
                        source,
                        "It existed before Spring began to post-process beans. Declare it with @Bean, and let no"
                                + " post-processor depend on it.");
            }
        }
        names.addAll(pools.names());
        if (moreToCome) {
            settings.warnOfPoolNames(names);
        } else {
            settings.checkPoolNames(names);
        }
    }

    /**
     * Spring closes a pool by its own reference rather than through the gate, when the tuner has already stopped. A
     * post-processor is destroyed after the beans that it processed.
     */
    @Override
    public void destroy() {
        pools.dropClosed();
    }

    private boolean registrarInUse() {
        return Stream.of(beans.getBeanNamesForType(PoolRegistrar.class, false, false))
                .anyMatch(registrar -> beans.getDependentBeans(registrar).length > 0);
    }

    private boolean refreshScoped(String beanName) {
        return beans.containsBeanDefinition(beanName)
                && "refresh".equals(beans.getBeanDefinition(beanName).getScope());
    }

    private static String poolName(String beanName) {
        return ScopedProxyUtils.isScopedTarget(beanName) ? ScopedProxyUtils.getOriginalBeanName(beanName) : beanName;
    }

    private @Nullable String propertyPrefix(String beanName) {
        ConfigurationProperties bound = beans.containsBean(beanName)
                ? beans.findAnnotationOnBean(beanName, ConfigurationProperties.class)
                : null;
        return bound == null ? null : bound.prefix();
    }
}
