package dev.idempotent.spring.internal.messaging;

import dev.idempotent.Idempotent;
import dev.idempotent.spring.internal.compat.LibraryMember;
import dev.idempotent.spring.internal.policy.AnnotatedMethod;
import dev.idempotent.spring.internal.policy.MisuseException;
import dev.idempotent.spring.internal.policy.Policy;
import java.lang.reflect.Method;
import java.util.Objects;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AbstractAdvisingBeanPostProcessor;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.NameMatchMethodPointcutAdvisor;
import org.springframework.aop.support.RootClassFilter;
import org.springframework.context.Lifecycle;
import org.springframework.core.PriorityOrdered;
import org.springframework.util.ReflectionUtils;

/**
 * Lets a subclass change each listener container before it starts. It proxies the endpoint
 * registry, the only place that has both the endpoint and the finished container. It comes first
 * among post-processors, since another may need the registry.
 */
abstract class ContainerHook extends AbstractAdvisingBeanPostProcessor implements PriorityOrdered {

  private static final long serialVersionUID = 1L;

  ContainerHook(Class<?> registryType, LibraryMember register) {
    NameMatchMethodPointcutAdvisor registration =
        new NameMatchMethodPointcutAdvisor((MethodInterceptor) this::register);
    registration.setClassFilter(new RootClassFilter(registryType));
    registration.setMappedName(register.probe().getName());
    advisor = registration;
    setProxyTargetClass(true);
  }

  /** Prepares the container if its endpoint is guarded. Runs on the thread that registers it. */
  abstract void adopt(Object registry, Object endpoint, Object container);

  private @Nullable Object register(MethodInvocation registration) throws Throwable {
    @Nullable Object[] arguments = registration.getArguments();
    Object registry = Objects.requireNonNull(registration.getThis());
    Object endpoint = Objects.requireNonNull(arguments[0]);
    ProxyFactory factory = new ProxyFactory(Objects.requireNonNull(arguments[1]));
    factory.addAdvice(
        (MethodInterceptor)
            call -> {
              Object result = call.proceed();
              // Whatever its name, the factory's method that returns a container has made one.
              if (result instanceof Lifecycle container) {
                adopt(registry, endpoint, container);
              }
              return result;
            });
    arguments[1] = factory.getProxy();
    return registration.proceed();
  }

  /** Returns a guarded method of an endpoint, which has one method or else the bean's handlers. */
  static @Nullable AnnotatedMethod guardedMethod(
      @Nullable Object bean, @Nullable Method method, String handlerAnnotation) {
    Class<?> type = AopProxyUtils.ultimateTargetClass(Objects.requireNonNull(bean));
    Stream<AnnotatedMethod> methods =
        method != null
            ? Stream.of(AnnotatedMethod.of(method, type))
            : Stream.of(ReflectionUtils.getUniqueDeclaredMethods(type))
                .map(each -> AnnotatedMethod.of(each, type))
                .filter(each -> each.has(handlerAnnotation));
    return methods.filter(each -> each.declares(Policy.Type.LISTENER)).findFirst().orElse(null);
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
