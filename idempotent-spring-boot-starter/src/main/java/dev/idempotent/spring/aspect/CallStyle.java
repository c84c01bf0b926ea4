package dev.idempotent.spring.aspect;

import dev.idempotent.guard.Call;
import dev.idempotent.guard.Claim;
import dev.idempotent.guard.Operation;
import dev.idempotent.spring.CallContext;
import dev.idempotent.spring.call.GuardKit;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.core.ResolvableType;

/**
 * How one kind of method runs under the guard: plain, asynchronous, reactive or a listener. Styles
 * are beans, and the first in order that matches a method takes it.
 */
public interface CallStyle {

  /**
   * Returns whether this style takes the method; an {@link IllegalArgumentException} refuses it.
   */
  boolean matches(AnnotatedMethod method);

  /** Sets this style's defaults, which the annotation and the properties may override. */
  default void applyDefaults(Operation.Builder operation) {}

  /** Returns whether a fingerprint of the arguments is no key for this style. */
  default boolean needsKey() {
    return false;
  }

  /** Returns the type of the work's result: the {@code T} of a {@code Future<T>}. */
  default ResolvableType resultType(AnnotatedMethod method) {
    return method.returnType();
  }

  /** Returns what runs in place of the method; an {@link IllegalArgumentException} refuses it. */
  MethodInterceptor interceptor(
      AnnotatedMethod method, Operation operation, CallSource calls, GuardKit kit);

  /** Runs the method, and lets advice further in see the claim through {@link #claimOf}. */
  static @Nullable Object proceed(MethodInvocation invocation, Claim claim) throws Throwable {
    if (claim.call().operation().durable()) {
      ((ProxyMethodInvocation) invocation).setUserAttribute(Claim.class.getName(), claim);
    }
    return invocation.proceed();
  }

  /** Returns the durable claim under which this invocation runs. */
  static @Nullable Claim claimOf(MethodInvocation invocation) {
    return (Claim) ((ProxyMethodInvocation) invocation).getUserAttribute(Claim.class.getName());
  }

  /** An annotation's part: from an invocation to its key and the rest of its {@link Call}. */
  @FunctionalInterface
  interface CallSource {
    /**
     * Returns the call, or null if it is to run unguarded.
     *
     * @param subscriber the consumer group or queue that narrows the namespace, or empty
     * @throws IdempotencyException if it has no usable key
     */
    @Nullable Call call(@Nullable Object[] arguments, CallContext context, String subscriber);
  }
}
