package io.github.poolsizing.autoconfigure;

import com.zaxxer.hikari.HikariDataSource;
import io.github.poolsizing.hikari.GatedPool;
import io.github.poolsizing.settings.Settings;
import io.github.poolsizing.tuning.PoolSettings;
import io.github.poolsizing.tuning.Pools;
import java.util.List;
import javax.sql.DataSource;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopConfigException;
import org.springframework.aop.scope.ScopedObject;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.core.Ordered;
import org.springframework.core.PriorityOrdered;

/** Gates every HikariDataSource bean, once its properties are bound and before anything else wraps it. */
final class PoolPostProcessor implements BeanPostProcessor, SmartInitializingSingleton, PriorityOrdered {

    private static final Log LOG = LogFactory.getLog(PoolPostProcessor.class);

    private final Pools pools = new Pools();
    private final Settings settings;
    private final ConfigurableListableBeanFactory beans;

    PoolPostProcessor(Settings settings, ConfigurableListableBeanFactory beans) {
        this.settings = settings;
        this.beans = beans;
    }

    Pools pools() {
        return pools;
    }

    @Override
    public int getOrder() {
        return Ordered.LOWEST_PRECEDENCE;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String beanName) {
        if (!(bean instanceof HikariDataSource source) || bean instanceof ScopedObject || GatedPool.isGated(bean)) {
            return bean;
        }
        String name =
                ScopedProxyUtils.isScopedTarget(beanName) ? ScopedProxyUtils.getOriginalBeanName(beanName) : beanName;
        PoolSettings poolSettings = settings.forPool(name, source, propertyPrefix(beanName));
        if (!poolSettings.enabled()) {
            pools.leave(name, "It is switched off by poolsizing.pools." + name + ".enabled.");
            return bean;
        }
        try {
            return pools.manage(name, source, poolSettings);
        } catch (AopConfigException e) {
            LOG.warn("Pool '" + name + "' cannot be gated and is left as it is", e);
            pools.leave(name, source.getClass().getName() + " cannot be subclassed. Make the class non-final.");
            return bean;
        }
    }

    @Override
    public void afterSingletonsInstantiated() {
        settings.checkPoolNames(List.of(beans.getBeanNamesForType(DataSource.class, true, false)));
    }

    private @Nullable String propertyPrefix(String beanName) {
        ConfigurationProperties bound = beans.containsBean(beanName)
                ? beans.findAnnotationOnBean(beanName, ConfigurationProperties.class)
                : null;
        return bound == null ? null : bound.prefix();
    }
}
