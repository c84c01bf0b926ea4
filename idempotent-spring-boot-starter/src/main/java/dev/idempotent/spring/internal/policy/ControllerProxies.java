package dev.idempotent.spring.internal.policy;

import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.InstantiationAwareBeanPostProcessor;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;
import org.springframework.util.ReflectionUtils;

/**
 * Has a controller that is covered as a whole proxied by its class, also where the application
 * prefers interfaces. Spring would not take such a proxy for a controller, and answer 404.
 */
@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
@ConditionalOnIdempotentEnabled
final class ControllerProxies implements InstantiationAwareBeanPostProcessor {
  private final ConfigurableListableBeanFactory beans;
  private final GuardedMethods guarded;

  ControllerProxies(ConfigurableListableBeanFactory beans, Environment environment) {
    this.beans = beans;
    this.guarded = new GuardedMethods(environment);
  }

  @Override
  public @Nullable Object postProcessBeforeInstantiation(Class<?> type, String name) {
    if (Controllers.isController(type)
        && beans.containsBeanDefinition(name)
        && Stream.of(ReflectionUtils.getUniqueDeclaredMethods(type))
            .map(method -> AnnotatedMethod.of(method, type))
            .anyMatch(method -> guarded.covers(method) || CoroutineMethods.carriesCaller(method))) {
      beans
          .getBeanDefinition(name)
          .setAttribute(AutoProxyUtils.PRESERVE_TARGET_CLASS_ATTRIBUTE, true);
    }
    return null;
  }
}
