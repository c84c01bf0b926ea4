package dev.idempotent.spring.internal.messaging;

import dev.idempotent.Idempotent;
import dev.idempotent.spring.internal.compat.LibraryMember;
import dev.idempotent.spring.internal.policy.AnnotatedMethod;
import dev.idempotent.spring.internal.policy.ListenerMethod;
import dev.idempotent.spring.internal.policy.MisuseException;
import dev.idempotent.spring.internal.policy.Policy;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AbstractAdvisingBeanPostProcessor;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.NameMatchMethodPointcutAdvisor;
import org.springframework.aop.support.RootClassFilter;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.BeanFactoryAware;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.context.Lifecycle;
import org.springframework.core.PriorityOrdered;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * Lets a broker's adapter change each listener container before it starts. It proxies one method of
 * the bean through which containers pass. It comes first among post-processors, since another may
 * need that bean.
 */
abstract class ContainerHook extends AbstractAdvisingBeanPostProcessor
    implements PriorityOrdered, BeanFactoryAware {

  private static final long serialVersionUID = 1L;

  private transient Supplier<List<AnnotatedMethod>> listeners = List::of;
  private transient @Nullable BeanFactory beans;

  ContainerHook(Class<?> beanType, LibraryMember method) {
    NameMatchMethodPointcutAdvisor hook =
        new NameMatchMethodPointcutAdvisor((MethodInterceptor) this::intercept);
    hook.setClassFilter(new RootClassFilter(beanType));
    hook.setMappedName(method.probe().getName());
    advisor = hook;
    setProxyTargetClass(true);
  }

  /** Runs in place of the method, on the thread that registers a container. */
  abstract @Nullable Object intercept(MethodInvocation call) throws Throwable;

  @Override
  public void setBeanFactory(BeanFactory factory) {
    // Containers may be made before the policies are.
    ListableBeanFactory beans = (ListableBeanFactory) factory;
    this.beans = beans;
    listeners =
        SingletonSupplier.of(
            () ->
                Stream.of(beans.getBeanNamesForType(Object.class, true, false))
                    .map(name -> beans.getType(name, false))
                    .flatMap(ContainerHook::methodsOf)
                    .filter(method -> method.declares(Policy.Type.LISTENER))
                    .toList());
  }

  private static Stream<AnnotatedMethod> methodsOf(@Nullable Class<?> type) {
    try {
      return type == null || AnnotatedMethod.isSprings(type)
          ? Stream.empty()
          : Stream.of(
                  ReflectionUtils.getUniqueDeclaredMethods(
                      ClassUtils.getUserClass(type), ReflectionUtils.USER_DECLARED_METHODS))
              .map(method -> AnnotatedMethod.of(method, type));
    } catch (IllegalStateException namesAnAbsentClass) {
      return Stream.empty();
    }
  }

  /**
   * Returns whether the application has a guarded method of this kind, which any listener may call.
   */
  final boolean anyListener(Predicate<ListenerMethod> kind) {
    return allGuarded().map(ListenerMethod::of).anyMatch(kind);
  }

  /** Returns every method of the application that has {@code @Idempotent}. */
  final Stream<AnnotatedMethod> allGuarded() {
    return listeners.get().stream();
  }

  /**
   * For {@code register(endpoint, factory)}: goes on, and shows the container that the factory
   * makes.
   */
  static @Nullable Object register(
      MethodInvocation registration, BiConsumer<Object, Object> endpointAndContainer)
      throws Throwable {
    @Nullable Object[] arguments = registration.getArguments();
    Object endpoint = Objects.requireNonNull(arguments[0]);
    ProxyFactory factory = new ProxyFactory(Objects.requireNonNull(arguments[1]));
    factory.addAdvice(
        (MethodInterceptor)
            call -> {
              Object result = call.proceed();
              // Whatever its name, the factory's method that returns a container has made one.
              if (result instanceof Lifecycle container) {
                endpointAndContainer.accept(endpoint, container);
              }
              return result;
            });
    arguments[1] = factory.getProxy();
    return registration.proceed();
  }

  /**
   * Returns the guarded methods of an endpoint, which has one method or else the bean's handlers.
   */
  static List<AnnotatedMethod> guardedMethods(
      @Nullable Object bean, @Nullable Method method, String handlerAnnotation) {
    Class<?> type = AopProxyUtils.ultimateTargetClass(Objects.requireNonNull(bean));
    Stream<AnnotatedMethod> methods =
        method != null
            ? Stream.of(AnnotatedMethod.of(method, type))
            : Stream.of(ReflectionUtils.getUniqueDeclaredMethods(type))
                .map(each -> AnnotatedMethod.of(each, type))
                .filter(each -> each.has(handlerAnnotation));
    return methods.filter(each -> each.declares(Policy.Type.LISTENER)).toList();
  }

  /** Returns an endpoint's one method if it is guarded, and else null. */
  static @Nullable AnnotatedMethod guardedMethod(@Nullable Object bean, @Nullable Method method) {
    return guardedMethods(bean, method, "").stream().findFirst().orElse(null);
  }

  /** Registers a batch listener, so that each record gets a key. Fails if the method is unfit. */
  final void takesBatches(AnnotatedMethod method) {
    bean(BatchListeners.class).add(method);
  }

  final Shutdown shutdown() {
    return bean(Shutdown.class);
  }

  final <T> T bean(Class<T> type) {
    return Objects.requireNonNull(beans).getBean(type);
  }

  static MisuseException containerRefusal(AnnotatedMethod method, Object container) {
    return new MisuseException(
        Idempotent.class,
        method,
        new IllegalArgumentException(
            container.getClass().getSimpleName()
                + " cannot hold a message back; remove the annotation, and call Idempotency.operation(name).runOnce(key, ...)"
                + " for each message"));
  }
}
