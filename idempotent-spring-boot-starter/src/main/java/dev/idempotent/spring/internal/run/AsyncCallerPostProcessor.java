package dev.idempotent.spring.internal.run;

import java.util.Arrays;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.scheduling.annotation.AsyncAnnotationAdvisor;
import org.springframework.util.function.SingletonSupplier;

/**
 * Notes who calls a guarded method before {@code @Async} leaves the caller's thread. Otherwise all
 * users would be one unknown caller, and share their default keys. It has no order, so that it
 * follows the post-processor that puts {@code @Async} in front of all advisors.
 */
public final class AsyncCallerPostProcessor implements BeanPostProcessor {

  private final MethodInterceptor noteCaller;

  public AsyncCallerPostProcessor(ObjectProvider<GuardKit> kits) {
    Supplier<GuardKit> kit = SingletonSupplier.of(kits::getObject);
    this.noteCaller =
        invocation -> {
          ContextCopy.of(invocation, kit.get());
          return invocation.proceed();
        };
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String beanName) {
    if (bean instanceof Advised proxy
        && Arrays.stream(proxy.getAdvisors()).anyMatch(AsyncAnnotationAdvisor.class::isInstance)) {
      for (Advisor advisor : proxy.getAdvisors()) {
        if (advisor instanceof GuardAdvisor<?> guard) {
          proxy.addAdvisor(0, new DefaultPointcutAdvisor(guard.getPointcut(), noteCaller));
        }
      }
    }
    return bean;
  }
}
