package io.github.poolsizing.autoconfigure;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** The proxies and the reflection that gating a pool needs. */
final class PoolSizingRuntimeHints implements RuntimeHintsRegistrar {

    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
        for (Class<?> type :
                List.of(Connection.class, Statement.class, PreparedStatement.class, CallableStatement.class)) {
            hints.proxies().registerJdkProxy(type);
            hints.reflection().registerType(type, MemberCategory.INVOKE_PUBLIC_METHODS);
        }
        hints.reflection().registerType(HikariDataSource.class, MemberCategory.INVOKE_PUBLIC_METHODS);
        hints.reflection().registerType(HikariPool.class.getSuperclass(), MemberCategory.INVOKE_DECLARED_METHODS);
        Stream.concat(
                        Wrappers.KNOWN.stream(),
                        Stream.of(
                                HikariDataSource.class.getName(),
                                "com.zaxxer.hikari.pool.PoolBase",
                                "com.zaxxer.hikari.pool.PoolBase$MetricsTrackerDelegate"))
                .filter(name -> ClassUtils.isPresent(name, loader))
                .map(name -> ClassUtils.resolveClassName(name, loader))
                .forEach(type -> ReflectionUtils.doWithLocalFields(type, hints.reflection()::registerField));
    }
}
