package dev.idempotent.spring.internal.run;

import dev.idempotent.spring.internal.policy.AnnotatedMethod;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.Advisor;
import org.springframework.aop.Pointcut;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.Pointcuts;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.context.annotation.Role;
import org.springframework.scheduling.annotation.AsyncAnnotationAdvisor;
import org.springframework.util.function.SingletonSupplier;

/**
 * Adds advice around the two that Spring puts in front of all advisors. It has no order, so that it
 * follows the post-processors that put them there.
 *
 * <ul>
 *   <li>Before {@code @Async} leaves the caller's thread, it notes who calls. Otherwise all users
 *       would be one unknown caller, and share their default keys.
 *   <li>Around Framework 7's {@code @Retryable} it puts a {@link RetryBypass}.
 * </ul>
 */
@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
public final class OutermostAdvice implements BeanPostProcessor {

  // By name, since Framework 6 lacks it.
  private static final String RETRY_ADVICE =
      "org.springframework.resilience.retry.AbstractRetryInterceptor";

  private final MethodInterceptor noteOrigin;

  OutermostAdvice(ObjectProvider<Calls> provider) {
    Supplier<Calls> calls = SingletonSupplier.of(provider::getObject);
    this.noteOrigin =
        invocation -> {
          GuardedInvocation.noteOrigin(invocation, calls.get());
          return invocation.proceed();
        };
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String beanName) {
    if (bean instanceof Advised proxy) {
      Stream.of(proxy.getAdvisors())
          .filter(GuardAdvisor.class::isInstance)
          .findFirst()
          .ifPresent(guard -> addTo(proxy, ((GuardAdvisor) guard).getPointcut()));
    }
    return bean;
  }

  private void addTo(Advised proxy, Pointcut guarded) {
    for (Advisor advisor : proxy.getAdvisors()) {
      if (advisor instanceof AsyncAnnotationAdvisor async) {
        proxy.addAdvisor(proxy.indexOf(async), onBoth(guarded, async, noteOrigin));
      } else if (advisor instanceof PointcutAdvisor retry
          && AnnotatedMethod.isA(retry.getAdvice().getClass(), RETRY_ADVICE)) {
        proxy.addAdvisor(proxy.indexOf(retry), onBoth(guarded, retry, RetryBypass::unwrap));
        proxy.addAdvisor(proxy.indexOf(retry) + 1, onBoth(guarded, retry, RetryBypass::wrap));
      }
    }
  }

  private static Advisor onBoth(Pointcut guarded, PointcutAdvisor other, MethodInterceptor advice) {
    return new DefaultPointcutAdvisor(Pointcuts.intersection(guarded, other.getPointcut()), advice);
  }
}
