package io.github.poolsizing.autoconfigure;

import io.github.poolsizing.settings.Settings;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** Unlike {@code @ConditionalOnProperty}, this takes an empty value as unset and rejects a mistyped one. */
final class OnEnabledCondition implements Condition {

    @Override
    public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
        return Settings.enabled(context.getEnvironment());
    }
}
