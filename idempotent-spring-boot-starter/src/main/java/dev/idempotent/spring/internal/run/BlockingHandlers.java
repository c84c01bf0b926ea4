package dev.idempotent.spring.internal.run;

import dev.idempotent.internal.guard.Operation;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.stereotype.Controller;

/** Refuses each WebFlux handler that could neither wait for the store nor learn its caller. */
public final class BlockingHandlers implements CallStyle {

  @Override
  public boolean matches(AnnotatedMethod method) {
    return method.isHandler()
        && AnnotatedElementUtils.hasAnnotation(method.beanClass(), Controller.class)
        && !PublisherStyle.returnsPublisher(method);
  }

  @Override
  public MethodInterceptor interceptor(
      AnnotatedMethod method, Operation operation, CallSource calls, GuardKit kit) {
    throw refusal(method);
  }

  /** Returns the error for a handler that returns no publisher. */
  public static IllegalArgumentException refusal(AnnotatedMethod method) {
    return new IllegalArgumentException(
        "on WebFlux a handler that returns "
            + method.returnType()
            + " cannot wait for the store or learn its caller; return a Mono or Flux");
  }
}
