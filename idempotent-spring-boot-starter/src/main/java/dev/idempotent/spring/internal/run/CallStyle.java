package dev.idempotent.spring.internal.run;

import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.Claim;
import dev.idempotent.internal.guard.Operation;
import dev.idempotent.spring.CallContext;
import java.util.ArrayList;
import java.util.List;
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

  /** Runs the method, and lets advice further in see the claim through {@link #claimsOf}. */
  static @Nullable Object proceed(MethodInvocation invocation, Claim claim) throws Throwable {
    List<Claim> outer = claimsOf(invocation);

    ProxyMethodInvocation shared = (ProxyMethodInvocation) invocation;
    List<Claim> all = new ArrayList<>(outer);
    all.add(claim);
    shared.setUserAttribute(Claim.class.getName(), all);
    try {
      return CommitsInDoubt.watch(claim, watched -> invocation.proceed());
    } finally {
      shared.setUserAttribute(Claim.class.getName(), outer);
    }
  }

  /** Returns the claims under which this invocation runs, the outermost first. */
  @SuppressWarnings("unchecked") // Only proceed sets the attribute.
  static List<Claim> claimsOf(MethodInvocation invocation) {
    Object claims = ((ProxyMethodInvocation) invocation).getUserAttribute(Claim.class.getName());
    return claims == null ? List.of() : (List<Claim>) claims;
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

    /** As above, where only {@code request} must be equal for a replay, not all arguments. */
    default @Nullable Call call(
        @Nullable Object[] arguments,
        @Nullable Object[] request,
        CallContext context,
        String subscriber) {
      return call(arguments, context, subscriber);
    }
  }
}
