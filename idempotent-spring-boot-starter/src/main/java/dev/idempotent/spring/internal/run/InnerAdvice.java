package dev.idempotent.spring.internal.run;

import dev.idempotent.internal.guard.Claim;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.support.StaticMethodMatcherPointcutAdvisor;
import org.springframework.beans.factory.config.SmartInstantiationAwareBeanPostProcessor;
import org.springframework.core.Ordered;

/**
 * Advice that runs inside a guarded method's own transaction. The transaction advice's order is
 * already the last, so this is appended to the finished proxy.
 */
public abstract class InnerAdvice implements SmartInstantiationAwareBeanPostProcessor, Ordered {

  private final MethodInterceptor advice =
      invocation -> proceed(invocation, CallStyle.claimsOf(invocation));
  private final Advisor advisor =
      new StaticMethodMatcherPointcutAdvisor(advice) {
        @Override
        public boolean matches(Method method, Class<?> targetClass) {
          return appliesTo(AnnotatedMethod.of(method, targetClass));
        }
      };

  /** Returns whether this method of a guarded bean gets the advice. */
  protected abstract boolean appliesTo(AnnotatedMethod method);

  /** Runs the method under these claims, the outermost first. */
  protected abstract @Nullable Object proceed(MethodInvocation invocation, List<Claim> claims)
      throws Throwable;

  /** Outside method validation, which would object to the null of a call that is left out. */
  @Override
  public final int getOrder() {
    return LOWEST_PRECEDENCE - 1;
  }

  /** The proxy of a bean in a cycle is seen here only. */
  @Override
  public final Object getEarlyBeanReference(Object bean, String beanName) {
    return postProcessAfterInitialization(bean, beanName);
  }

  @Override
  public final Object postProcessAfterInitialization(Object bean, String beanName) {
    if (bean instanceof Advised proxy
        && Arrays.stream(proxy.getAdvisors()).anyMatch(GuardAdvisor.class::isInstance)
        && proxy.indexOf(advisor) < 0) {
      proxy.addAdvisor(advisor);
    }
    return bean;
  }
}
