package dev.idempotent.spring.internal.messaging;

import dev.idempotent.Idempotent;
import dev.idempotent.spring.internal.run.AnnotatedMethod;
import dev.idempotent.spring.internal.run.MisuseException;
import java.lang.reflect.Method;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AbstractAdvisingBeanPostProcessor;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.NameMatchMethodPointcutAdvisor;
import org.springframework.aop.support.RootClassFilter;
import org.springframework.core.PriorityOrdered;
import org.springframework.util.ReflectionUtils;

/**
 * Sees each listener container between its factory and its start. Only a registry has the endpoint
 * and the finished container together, whichever factory and customizers the application uses. It
 * comes first among post-processors, since another may depend on the registry.
 */
abstract class ContainerHook extends AbstractAdvisingBeanPostProcessor implements PriorityOrdered {

  private static final long serialVersionUID = 1L;

  ContainerHook(Class<?> registryType) {
    NameMatchMethodPointcutAdvisor registration =
        new NameMatchMethodPointcutAdvisor((MethodInterceptor) this::register);
    registration.setClassFilter(new RootClassFilter(registryType));
    registration.setMappedName("registerListenerContainer");
    advisor = registration;
    setProxyTargetClass(true);
  }

  /** Readies the container, if the endpoint has a guarded method. */
  abstract void adopt(Object registry, Object endpoint, Object container);

  private @Nullable Object register(MethodInvocation registration) throws Throwable {
    @Nullable Object[] arguments = registration.getArguments();
    ProxyFactory factory = new ProxyFactory(Objects.requireNonNull(arguments[1]));
    factory.addAdvice(
        (MethodInterceptor)
            call -> {
              Object container = call.proceed();
              if (call.getMethod().getName().equals("createListenerContainer")) {
                adopt(
                    Objects.requireNonNull(registration.getThis()),
                    Objects.requireNonNull(arguments[0]),
                    Objects.requireNonNull(container));
              }
              return container;
            });
    arguments[1] = factory.getProxy();
    return registration.proceed();
  }

  /** Returns a guarded method of an endpoint, which has one method or else the bean's handlers. */
  static Optional<AnnotatedMethod> guardedMethod(
      @Nullable Object bean, @Nullable Method method, String handlerAnnotation) {
    Class<?> type = AopProxyUtils.ultimateTargetClass(Objects.requireNonNull(bean));
    Stream<AnnotatedMethod> methods =
        method != null
            ? Stream.of(AnnotatedMethod.of(method, type))
            : Stream.of(ReflectionUtils.getUniqueDeclaredMethods(type))
                .map(each -> AnnotatedMethod.of(each, type))
                .filter(each -> each.annotations().isPresent(handlerAnnotation));
    return methods
        .filter(each -> each.annotations().isPresent(Idempotent.class))
        .filter(ListenerMethods::isListener)
        .findFirst();
  }

  static MisuseException batchRefusal(AnnotatedMethod method) {
    return refusal(method, "a batch listener's messages would share one key and one outcome");
  }

  static MisuseException containerRefusal(AnnotatedMethod method, Object container) {
    return refusal(method, container.getClass().getSimpleName() + " cannot hold a message back");
  }

  private static MisuseException refusal(AnnotatedMethod method, String reason) {
    return new MisuseException(
        Idempotent.class,
        method,
        new IllegalArgumentException(
            reason
                + "; remove the annotation, and call Idempotency.operation(name).runOnce(key, ...)"
                + " for each message"));
  }
}
