package dev.idempotent.spring.jdbc;

import dev.idempotent.guard.Claim;
import dev.idempotent.guard.ErrorCode;
import dev.idempotent.spring.aspect.AnnotatedMethod;
import dev.idempotent.spring.aspect.CallStyle;
import dev.idempotent.spring.aspect.GuardAdvisor;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.support.StaticMethodMatcherPointcutAdvisor;
import org.springframework.beans.factory.config.SmartInstantiationAwareBeanPostProcessor;
import org.springframework.core.Ordered;

/**
 * Runs durable calls between the writing and the settling of their row. It must sit inside the
 * transaction advice, whose order is already the last, so it is appended to the finished proxy.
 */
public final class DurableAdvice implements SmartInstantiationAwareBeanPostProcessor, Ordered {

  private final Supplier<DurableRecords> records;
  private final MethodInterceptor advice =
      invocation -> proceed(invocation, CallStyle.claimsOf(invocation));
  private final Advisor advisor =
      new StaticMethodMatcherPointcutAdvisor(advice) {
        @Override
        public boolean matches(Method method, Class<?> targetClass) {
          return AnnotatedMethod.of(method, targetClass).annotations().stream()
              .anyMatch(
                  annotation -> Boolean.TRUE.equals(annotation.getValue("durable").orElse(null)));
        }
      };

  public DurableAdvice(Supplier<DurableRecords> records) {
    this.records = records;
  }

  /** Outside method validation, which would object to the null of a call that is left out. */
  @Override
  public int getOrder() {
    return LOWEST_PRECEDENCE - 1;
  }

  /** The proxy of a bean in a cycle is seen here only. */
  @Override
  public Object getEarlyBeanReference(Object bean, String beanName) {
    return postProcessAfterInitialization(bean, beanName);
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String beanName) {
    if (bean instanceof Advised proxy
        && Arrays.stream(proxy.getAdvisors()).anyMatch(GuardAdvisor.class::isInstance)
        && proxy.indexOf(advisor) < 0) {
      proxy.addAdvisor(advisor);
    }
    return bean;
  }

  private @Nullable Object proceed(MethodInvocation invocation, List<Claim> claims)
      throws Throwable {
    if (claims.isEmpty()) {
      return invocation.proceed();
    }
    Claim claim = claims.get(0);
    List<Claim> inner = claims.subList(1, claims.size());
    if (!claim.call().operation().durable()) {
      return proceed(invocation, inner);
    }
    DurableRecord record = records.get().recordOf(claim);
    if (!record.insert()) {
      // Returning spares the caller's transaction, but other guards would take it for a success.
      if (inner.isEmpty()) {
        return null;
      }
      throw claim.call().wording().error(ErrorCode.DUPLICATE_REQUEST, null);
    }
    Object result;
    try {
      result = proceed(invocation, inner);
    } catch (Throwable failure) {
      record.threw(failure);
      throw failure;
    }
    if (inner.stream().anyMatch(Claim::isDuplicate)) {
      record.delete();
    } else {
      record.returned(result);
    }
    return result;
  }
}
