package dev.idempotent.spring.internal.run;

import java.lang.annotation.Annotation;
import java.lang.reflect.Modifier;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.aopalliance.aop.Advice;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Pointcut;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.annotation.AnnotationMatchingPointcut;
import org.springframework.core.MethodClassKey;
import org.springframework.core.Ordered;

/**
 * Applies one of our annotations: parses it once for each method, then hands calls to the result.
 *
 * <p>Advisors are created before ordinary beans, so a subclass must look its collaborators up in
 * {@link #parse}, not take them in its constructor.
 */
public abstract class GuardAdvisor<A extends Annotation> implements PointcutAdvisor, Ordered {

  /** The place of {@code @Idempotent}: inside method security, outside retries and transactions. */
  public static final int INNERMOST = Ordered.LOWEST_PRECEDENCE - 100;

  private final Class<A> annotationType;
  private final int order;
  private final Pointcut pointcut;
  private final MethodInterceptor advice = this::invoke;
  private final Map<MethodClassKey, GuardedMethod> byCall = new ConcurrentHashMap<>();
  private final Map<AnnotatedMethod, GuardedMethod> parsed = new ConcurrentHashMap<>();

  protected GuardAdvisor(Class<A> annotationType, int order) {
    this.annotationType = annotationType;
    this.order = order;
    // Unlike AspectJ's @annotation, this sees annotations on interfaces and composed ones.
    this.pointcut = new AnnotationMatchingPointcut(null, annotationType, true);
  }

  /**
   * Reads the annotation. An {@link IllegalArgumentException} says what is wrong and how to fix it.
   */
  protected abstract GuardedMethod parse(AnnotatedMethod method, A annotation);

  /** Returns the annotation that this applies. */
  public final Class<A> annotationType() {
    return annotationType;
  }

  /** Returns the methods seen so far: after start-up, those of all beans. */
  public final Map<AnnotatedMethod, GuardedMethod> guardedMethods() {
    return Collections.unmodifiableMap(parsed);
  }

  @Override
  public final Pointcut getPointcut() {
    return pointcut;
  }

  @Override
  public final Advice getAdvice() {
    return advice;
  }

  @Override
  public final int getOrder() {
    return order;
  }

  private @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
    Object target = invocation.getThis();
    Class<?> targetClass =
        target == null
            ? invocation.getMethod().getDeclaringClass()
            : AopProxyUtils.ultimateTargetClass(target);
    MethodClassKey call = new MethodClassKey(invocation.getMethod(), targetClass);
    GuardedMethod guarded = byCall.get(call);
    if (guarded == null) {
      guarded = guarded(AnnotatedMethod.of(invocation.getMethod(), targetClass));
      byCall.put(call, guarded);
    }
    return guarded.interceptor().invoke(invocation);
  }

  /** Not in computeIfAbsent: parsing creates beans, which may call guarded methods in turn. */
  GuardedMethod guarded(AnnotatedMethod method) {
    GuardedMethod known = parsed.get(method);
    if (known != null) {
      return known;
    }
    GuardedMethod fresh;
    try {
      if ((method.method().getModifiers() & (Modifier.PRIVATE | Modifier.STATIC | Modifier.FINAL))
          != 0) {
        throw new IllegalArgumentException(
            "a proxy cannot intercept a private, static or final method; make it an ordinary public one");
      }
      fresh = parse(method, method.annotations().get(annotationType).synthesize());
    } catch (IllegalArgumentException mistake) {
      throw new MisuseException(annotationType, method, mistake);
    }
    return Objects.requireNonNullElse(parsed.putIfAbsent(method, fresh), fresh);
  }
}
