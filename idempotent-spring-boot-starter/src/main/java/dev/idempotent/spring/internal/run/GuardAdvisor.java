package dev.idempotent.spring.internal.run;

import dev.idempotent.spring.internal.policy.AnnotatedMethod;
import dev.idempotent.spring.internal.policy.GuardedMethods;
import dev.idempotent.spring.internal.policy.Policies;
import dev.idempotent.spring.internal.policy.Policy;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.aopalliance.aop.Advice;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Pointcut;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.context.annotation.Role;
import org.springframework.core.MethodClassKey;
import org.springframework.core.Ordered;
import org.springframework.core.env.Environment;
import org.springframework.util.function.SingletonSupplier;

/**
 * The one advisor behind all our annotations and rules. It hands each call to its method's fronts.
 */
@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
final class GuardAdvisor implements PointcutAdvisor, MethodInterceptor, Ordered {
  private final Map<MethodClassKey, List<Policy>> byCalledMethod = new ConcurrentHashMap<>();
  private final BeanFactory beans;
  private final Heirs heirs;
  private final Pointcut pointcut;
  private final Supplier<Map<Policy.Type, Front.Step>> fronts;

  /** Advisors are created before ordinary beans, so this one looks those up when it is called. */
  GuardAdvisor(ListableBeanFactory beans, Environment environment) {
    this.heirs = new Heirs(beans);
    this.pointcut = new GuardedMethods(environment);
    this.beans = beans;
    this.fronts =
        SingletonSupplier.of(
            () ->
                beans.getBeanProvider(Front.class).stream()
                    .collect(Collectors.toMap(Front::type, Front::step)));
  }

  @Override
  public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
    List<Policy> policies = policiesOf(invocation.getMethod(), targetClassOf(invocation));
    ProxyMethodInvocation call = (ProxyMethodInvocation) invocation;
    Class<?> owner = policies.isEmpty() ? Object.class : policies.get(0).method().beanClass();
    if (owner.isInterface()) {
      call.setUserAttribute(GuardedInvocation.HEIR, heirs.suffixOf(owner, call.getProxy()));
    }
    return GuardedInvocation.start(call, policies, fronts.get());
  }

  static Class<?> targetClassOf(MethodInvocation invocation) {
    Object target = invocation.getThis();
    return target == null
        ? invocation.getMethod().getDeclaringClass()
        : AopProxyUtils.ultimateTargetClass(target);
  }

  List<Policy> policiesOf(Method method, Class<?> targetClass) {
    MethodClassKey called = new MethodClassKey(method, targetClass);
    List<Policy> policies = byCalledMethod.get(called);
    if (policies == null) {
      policies = beans.getBean(Policies.class).of(AnnotatedMethod.of(method, targetClass));
      byCalledMethod.put(called, policies);
    }
    return policies;
  }

  @Override
  public Pointcut getPointcut() {
    return pointcut;
  }

  @Override
  public Advice getAdvice() {
    return this;
  }

  @Override
  public int getOrder() {
    return Policies.ORDER;
  }
}
