package dev.idempotent.spring.internal.policy;

import dev.idempotent.IdempotentCall;
import dev.idempotent.spring.IdempotentRecovery;
import dev.idempotent.spring.internal.tx.MethodTransaction;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.ClassUtils;

/** A method with {@link IdempotentRecovery}, and the name of its bean. */
public record RecoveryMethod(String bean, AnnotatedMethod method) {

  /**
   * Returns the application's, by their operation's name. A mistake is a {@link MisuseException}.
   */
  public static Map<String, RecoveryMethod> findAll(
      ConfigurableListableBeanFactory beans, Set<String> resumable) {
    Map<String, RecoveryMethod> found = new HashMap<>();
    for (String bean : beans.getBeanNamesForType(Object.class, true, false)) {
      for (Class<?> type :
          ScopedProxyUtils.isScopedTarget(bean)
              ? List.<Class<?>>of()
              : StartupCheck.userTypes(beans, bean)) {
        MethodIntrospector.selectMethods(
                type,
                (MethodIntrospector.MetadataLookup<IdempotentRecovery>)
                    method ->
                        AnnotatedElementUtils.findMergedAnnotation(
                            method, IdempotentRecovery.class))
            .forEach(
                (method, annotation) -> {
                  RecoveryMethod recovery =
                      new RecoveryMethod(bean, AnnotatedMethod.of(method, type));
                  String name = annotation.value();
                  try {
                    recovery.check(beans);
                    Checks.refuseIf(
                        !resumable.contains(name)
                            && beans.getBean(ConfiguredOperations.class).ofBlock(name).enabled(),
                        "no operation named "
                            + name
                            + " is resumable; those that are: "
                            + resumable);
                    Checks.refuseIf(
                        found.put(name, recovery) != null,
                        "another method recovers " + name + "; keep one");
                  } catch (IllegalArgumentException mistake) {
                    throw new MisuseException(IdempotentRecovery.class, recovery.method, mistake);
                  }
                });
      }
    }
    found.keySet().retainAll(resumable);
    return found;
  }

  private void check(ConfigurableListableBeanFactory beans) {
    Checks.refuseIf(
        !List.of(method.method().getParameterTypes()).equals(List.of(IdempotentCall.class)),
        "it must take an IdempotentCall, and nothing else");
    Checks.refuseIf(
        !method.isOverridable(),
        "it is called through its bean, so it must not be private, static or final");
    Checks.refuseIf(
        AopUtils.isJdkDynamicProxy(beans.getSingleton(bean))
            && method
                .method()
                .equals(
                    ClassUtils.getInterfaceMethodIfPossible(method.method(), method.beanClass())),
        "its bean's proxy has only the methods of its interfaces; declare it in one");
    Checks.refuseIf(
        method.isAsync() || ResultKind.of(method, Policy.Type.IDEMPOTENT).endsLater(),
        "the operation is finished when it returns; do the work on its own thread, and make it void");
    Checks.refuseIf(
        MethodTransaction.of(method.method(), method.beanClass(), beans, Policies.ORDER)
            .mayRunInOne(),
        "each step has a transaction of its own; remove @Transactional, or if it is the class's, give the method propagation NEVER");
  }

  /** Calls it through its bean's proxy. */
  public void invoke(BeanFactory beans, IdempotentCall call) throws Throwable {
    Object target = beans.getBean(bean);
    AopUtils.invokeJoinpointUsingReflection(
        target,
        AopUtils.selectInvocableMethod(method.method(), target.getClass()),
        new Object[] {call});
  }
}
