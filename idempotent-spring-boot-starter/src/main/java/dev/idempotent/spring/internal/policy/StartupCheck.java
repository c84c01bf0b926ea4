package dev.idempotent.spring.internal.policy;

import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Has the policies of every bean made, lazy ones too, before any request or message arrives. Then
 * it makes the checks that need the bean, or all policies at once.
 */
final class StartupCheck {

  private static final Log LOG = LogFactory.getLog(StartupCheck.class);

  private final ConfigurableListableBeanFactory beans;
  private final Policies policies;

  StartupCheck(ConfigurableListableBeanFactory beans, Policies policies) {
    this.beans = beans;
    this.policies = policies;
  }

  void run() {
    for (String name : beans.getBeanNamesForType(Object.class, true, false)) {
      Object instance = instance(beans, name);
      for (Class<?> type : userTypes(beans, name)) {
        for (Method method :
            ReflectionUtils.getUniqueDeclaredMethods(type, ReflectionUtils.USER_DECLARED_METHODS)) {
          check(name, instance, AnnotatedMethod.of(method, type));
        }
        warnOfIdleAnnotations(type);
      }
    }
    refuseAccidentalSharing();
    StreamFunctions.warnOfPlainGuards(beans, policies);
  }

  private static @Nullable Object instance(ConfigurableListableBeanFactory beans, String name) {
    return name.startsWith(BeanFactory.FACTORY_BEAN_PREFIX) || beans.isFactoryBean(name)
        ? null
        : beans.getSingleton(name);
  }

  /** Returns the types that the user wrote for a bean, without creating it. */
  static List<Class<?>> userTypes(ConfigurableListableBeanFactory beans, String name) {
    Class<?> exposed = beans.getType(name, false);
    Object instance = instance(beans, name);
    Class<?> target = instance == null ? exposed : AopProxyUtils.ultimateTargetClass(instance);
    if (exposed == null || target == null) {
      return List.of();
    }
    Stream<Class<?>> types = Stream.of(ClassUtils.getUserClass(target));
    if (Proxy.isProxyClass(target) || target.isHidden()) {
      types = Arrays.stream(exposed.getInterfaces());
    } else if (Proxy.isProxyClass(exposed)) {
      types =
          Stream.concat(
              types,
              Arrays.stream(exposed.getInterfaces())
                  .filter(type -> !type.isAssignableFrom(target)));
    }
    return types
        .filter(type -> !AnnotatedMethod.isSprings(type))
        .filter(StartupCheck::isReadable)
        .toList();
  }

  private static boolean isReadable(Class<?> type) {
    try {
      return ReflectionUtils.getAllDeclaredMethods(type).length > 0;
    } catch (IllegalStateException namesAnAbsentClass) {
      return false;
    }
  }

  private void check(String beanName, @Nullable Object instance, AnnotatedMethod method) {
    ListenerChecks.warnOfIdleMark(method);
    for (Policy policy : policies.of(method)) {
      // Not an error, since a test's mock of the bean looks the same.
      if (instance != null && !isAdvised(instance)) {
        LOG.warn(
            "@"
                + policy.type().annotation().getSimpleName()
                + " on "
                + method
                + " has no effect: the bean '"
                + beanName
                + "' is not proxied. If a BeanPostProcessor depends on it, make that dependency @Lazy.");
      }
    }
  }

  /** An interface may be an HTTP client's, which shares it with the controller. */
  private static void warnOfIdleAnnotations(Class<?> type) {
    for (Policy.Type kind : Policy.Type.values()) {
      if (kind.goesOnClasses()
          && !type.isInterface()
          && AnnotatedElementUtils.hasAnnotation(type, kind.annotation())
          && Stream.of(ReflectionUtils.getUniqueDeclaredMethods(type))
              .noneMatch(method -> AnnotatedMethod.of(method, type).inherits(kind))) {
        LOG.warn(
            "@"
                + kind.annotation().getSimpleName()
                + " on "
                + type.getName()
                + " has no effect: on a class it covers the POST and PATCH handlers of a @Controller. Put it on the methods.");
      }
    }
  }

  private static boolean isAdvised(@Nullable Object bean) {
    return bean instanceof Advised proxy
        && (Stream.of(proxy.getAdvisors())
                .anyMatch(
                    advisor ->
                        advisor instanceof PointcutAdvisor applied
                            && applied.getPointcut() instanceof GuardedMethods)
            || isAdvised(AopProxyUtils.getSingletonTarget(bean)));
  }

  /** Overloads that are covered together may share a name: their requests tell them apart. */
  private void refuseAccidentalSharing() {
    Map<List<?>, Policy> byName = new HashMap<>();
    for (Policy policy :
        policies.all().filter(each -> !each.named() && each.coverage().isEveryCall()).toList()) {
      Policy other =
          byName.put(List.of(policy.type().annotation(), policy.operation().name()), policy);
      if (other != null) {
        throw new MisuseException(
            policy.type().annotation(),
            policy.method(),
            new IllegalArgumentException(
                "it would share its keys with the overload "
                    + other.method()
                    + "; give each a name, the same one if that is meant"));
      }
    }
  }
}
