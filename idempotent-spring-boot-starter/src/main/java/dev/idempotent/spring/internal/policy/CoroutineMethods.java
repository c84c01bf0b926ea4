package dev.idempotent.spring.internal.policy;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.stream.Stream;
import org.springframework.aop.support.StaticMethodMatcherPointcut;
import org.springframework.core.KotlinDetector;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * The suspend functions and flows that are guarded, or that handle requests. A handler that is not
 * guarded may call what is, and only a proxy can give its coroutine the caller.
 */
public final class CoroutineMethods extends StaticMethodMatcherPointcut {
  /** Whether the application has what Spring's proxies need for coroutines. */
  public static final boolean SUPPORTED =
      KotlinDetector.isKotlinReflectPresent()
          && ClassUtils.isPresent(
              "kotlinx.coroutines.reactor.MonoKt", CoroutineMethods.class.getClassLoader());

  private final GuardedMethods guarded;

  public CoroutineMethods(Environment environment) {
    this.guarded = new GuardedMethods(environment);
  }

  @Override
  public boolean matches(Method method, Class<?> targetClass) {
    return new AnnotatedMethod(method, targetClass).isCoroutine()
        && (guarded.matches(method, targetClass)
            || carriesCaller(AnnotatedMethod.of(method, targetClass)));
  }

  /**
   * Returns whether an unguarded handler is proxied just to give its coroutine the caller. No
   * annotation asks for that, so it is not done where a proxy could break the controller.
   */
  static boolean carriesCaller(AnnotatedMethod handler) {
    Class<?> type = handler.beanClass();
    return SUPPORTED
        && handler.isCoroutine()
        && handler.isHandler()
        && Controllers.isController(type)
        && Controllers.obstacleToProxy(type).isEmpty()
        && Stream.of(
                ReflectionUtils.getUniqueDeclaredMethods(
                    type, ReflectionUtils.USER_DECLARED_METHODS))
            .filter(each -> (each.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC)) == 0)
            .noneMatch(each -> Modifier.isFinal(each.getModifiers()));
  }

  /**
   * A proxy would subscribe to such a suspend function's result, and return its element instead.
   */
  static boolean breaksInAProxy(AnnotatedMethod method) {
    if (!method.suspends()) {
      return false;
    }
    Class<?> result = method.returnType().toClass();
    return AnnotatedMethod.isA(result, "org.reactivestreams.Publisher")
        || (AnnotatedMethod.isA(result, ResultKind.FLOW)
            && !result.getName().equals(ResultKind.FLOW));
  }
}
