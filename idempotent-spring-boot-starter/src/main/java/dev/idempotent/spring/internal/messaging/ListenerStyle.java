package dev.idempotent.spring.internal.messaging;

import dev.idempotent.IdempotencyException;
import dev.idempotent.OnDuplicate;
import dev.idempotent.internal.guard.Answer;
import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.Operation;
import dev.idempotent.internal.guard.Outcome;
import dev.idempotent.spring.CallContext;
import dev.idempotent.spring.internal.policy.IdempotentProperties;
import dev.idempotent.spring.internal.run.AnnotatedMethod;
import dev.idempotent.spring.internal.run.CallStyle;
import dev.idempotent.spring.internal.run.GuardKit;
import java.util.Objects;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/** A message listener. What cannot be decided yet is left to its container to deliver again. */
public final class ListenerStyle implements CallStyle {

  private final IdempotentProperties.Listener defaults;

  public ListenerStyle(IdempotentProperties.Listener defaults) {
    this.defaults = defaults;
  }

  @Override
  public boolean matches(AnnotatedMethod method) {
    return ListenerMethods.isListener(method);
  }

  @Override
  public void applyDefaults(Operation.Builder operation) {
    operation.ttl(defaults.ttl()).lease(defaults.lease()).onDuplicate(OnDuplicate.SKIP);
  }

  @Override
  public boolean needsKey() {
    return true;
  }

  @Override
  public MethodInterceptor interceptor(
      AnnotatedMethod method, Operation operation, CallSource calls, GuardKit kit) {
    ListenerMethods.check(method, operation);
    return new Interceptor(calls, new Payloads(method), kit);
  }

  private record Interceptor(CallSource calls, Payloads payloads, GuardKit kit)
      implements MethodInterceptor {

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
      Delivery delivery = Delivery.swap(null);
      if (delivery == null) {
        Call call = call(invocation, kit.contexts().current(), "");
        return call == null ? invocation.proceed() : run(call, invocation).get();
      }
      try {
        return deliver(invocation, delivery);
      } catch (IdempotencyException refusal) {
        if (refusal.getRetryAfter() == null || delivery.isSettled()) {
          throw refusal;
        }
        // Thrown, it would reach error handlers, which may drop or dead-letter the message.
        delivery.postpone(refusal);
        return null;
      } finally {
        Delivery.swap(delivery);
      }
    }

    private @Nullable Object deliver(MethodInvocation invocation, Delivery delivery)
        throws Throwable {
      Call call = call(invocation, delivery, delivery.subscriber());
      if (call == null) {
        return invocation.proceed();
      }
      Answer answer = run(releasedByNack(call, delivery), invocation);
      Outcome outcome = answer.outcome();
      // This outcome under SKIP is the method's own DuplicateRequestException.
      boolean foundDone =
          outcome == Outcome.DUPLICATE_REQUEST
              && call.operation().onDuplicate() == OnDuplicate.SKIP;
      Object result = foundDone ? null : answer.get();
      if (foundDone || outcome == Outcome.SKIPPED || outcome == Outcome.REPLAYED) {
        delivery.markDuplicate();
      }
      return result;
    }

    private @Nullable Call call(
        MethodInvocation invocation, CallContext context, @Nullable String subscriber) {
      @Nullable Object[] arguments = invocation.getArguments();
      return calls.call(
          arguments, payloads.of(arguments), context, Objects.toString(subscriber, ""));
    }

    private Answer run(Call call, MethodInvocation invocation) {
      return kit.guard().run(call, claim -> CallStyle.proceed(invocation, claim));
    }

    /** A method that hands its message back has failed, although it returns. */
    private static Call releasedByNack(Call call, Delivery delivery) {
      return new Call(
          call.operation(),
          call.key(),
          result -> delivery.isNacked() || call.failed().test(result),
          call.replay(),
          call.transaction(),
          call.wording());
    }
  }
}
