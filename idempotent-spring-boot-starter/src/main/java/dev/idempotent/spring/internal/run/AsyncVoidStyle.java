package dev.idempotent.spring.internal.run;

import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.Operation;
import org.aopalliance.intercept.MethodInterceptor;

/**
 * A void {@code @Async} method. Spring's advice is outermost, so the whole life cycle runs on the
 * executor's thread, and a task that is rejected or dropped has claimed nothing.
 */
public final class AsyncVoidStyle implements CallStyle {

  @Override
  public boolean matches(AnnotatedMethod method) {
    return method.returnType().toClass() == void.class && method.isAsync();
  }

  @Override
  public MethodInterceptor interceptor(
      AnnotatedMethod method, Operation operation, CallSource calls, GuardKit kit) {
    return invocation -> {
      Call call = calls.call(invocation.getArguments(), ContextCopy.of(invocation, kit), "");
      return call == null
          ? invocation.proceed()
          : kit.guard().run(call, claim -> CallStyle.proceed(invocation, claim)).get();
    };
  }
}
