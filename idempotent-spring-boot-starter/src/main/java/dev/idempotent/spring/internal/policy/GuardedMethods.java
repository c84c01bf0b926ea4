package dev.idempotent.spring.internal.policy;

import dev.idempotent.spring.internal.policy.IdempotentProperties.Rule;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.aop.Pointcut;
import org.springframework.aop.support.Pointcuts;
import org.springframework.aop.support.StaticMethodMatcherPointcut;
import org.springframework.aop.support.annotation.AnnotationMatchingPointcut;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

/**
 * The methods that may have a policy, and whose beans therefore get a proxy. Proxies are made
 * before handlers have their final paths, so a rule counts here by its HTTP methods alone.
 */
public final class GuardedMethods extends StaticMethodMatcherPointcut {
  /**
   * Unlike AspectJ's {@code @annotation}, this sees annotations on interfaces and composed ones.
   */
  private static final Pointcut ANNOTATED =
      Stream.of(Policy.Type.values())
          .map(Policy.Type::annotation)
          .distinct()
          .<Pointcut>map(annotation -> new AnnotationMatchingPointcut(null, annotation, true))
          .reduce(Pointcuts::union)
          .orElseThrow();

  private final Set<String> ruledHttpMethods;

  /** Takes the environment, since advisors are created before the properties' bean. */
  public GuardedMethods(Environment environment) {
    this.ruledHttpMethods =
        Binder.get(environment)
            .bind("idempotent.http.rules", Bindable.listOf(Rule.class))
            .orElseGet(List::of)
            .stream()
            .flatMap(rule -> rule.methods().stream())
            .map(Enum::name)
            .collect(Collectors.toSet());
    setClassFilter(ANNOTATED.getClassFilter());
  }

  @Override
  public boolean matches(Method method, Class<?> targetClass) {
    return ANNOTATED.getMethodMatcher().matches(method, targetClass)
        || (Controllers.isController(targetClass)
            && covers(AnnotatedMethod.of(method, targetClass)));
  }

  /** Returns whether a rule or its class's annotation may give the method a policy. */
  boolean covers(AnnotatedMethod method) {
    return (Controllers.handlesAny(method, ruledHttpMethods)
            || Stream.of(Policy.Type.values()).anyMatch(method::inherits))
        && Controllers.obstacleToProxy(method.beanClass()).isEmpty();
  }
}
