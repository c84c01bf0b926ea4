package dev.idempotent.spring.internal.run;

import dev.idempotent.internal.guard.Guard;
import dev.idempotent.internal.guard.Operation;
import dev.idempotent.spring.CallContext;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;
import org.springframework.core.ResolvableType;

/** A method that returns a holder of its result, and whose key settles when that result comes. */
public abstract class AsyncStyle implements CallStyle {

  /** Cancelling a future does not stop the work behind it. */
  @Override
  public final void applyDefaults(Operation.Builder operation) {
    operation.keepOn(List.of(CancellationException.class));
  }

  @Override
  public final ResolvableType resultType(AnnotatedMethod method) {
    return method.returnType().getGeneric();
  }

  @Override
  public final MethodInterceptor interceptor(
      AnnotatedMethod method, Operation operation, CallSource calls, GuardKit kit) {
    if (operation.durable()) {
      throw new IllegalArgumentException(
          "durable records the key in the method's transaction, which does not span the work behind a "
              + method.returnType().toClass().getSimpleName()
              + "; guard the blocking method that does the writes");
    }
    if (BlockingStyle.endsLater(resultType(method))) {
      throw new IllegalArgumentException(
          "its work may go on behind the result, a "
              + resultType(method)
              + ", and the end of that cannot be seen; return that result's value instead");
    }
    check(method, operation);
    return invocation -> invoke(invocation, calls, ContextCopy.of(invocation, kit), kit.guard());
  }

  /** Refuses, with an {@link IllegalArgumentException}, what this style cannot do. */
  protected void check(AnnotatedMethod method, Operation operation) {}

  /** Runs in place of the method. The context can be read on any thread, at any time. */
  protected abstract @Nullable Object invoke(
      MethodInvocation invocation, CallSource calls, CallContext context, Guard guard)
      throws Throwable;

  /** Runs the method on a thread or at a time that is not its caller's, and as often as needed. */
  protected static @Nullable Object proceedLater(MethodInvocation invocation) throws Throwable {
    // AspectJ advice further in looks for its invocation on the thread.
    return ExposeInvocationInterceptor.INSTANCE.invoke(
        ((ProxyMethodInvocation) invocation).invocableClone());
  }
}
