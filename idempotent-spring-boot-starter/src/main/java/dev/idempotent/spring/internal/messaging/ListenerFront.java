package dev.idempotent.spring.internal.messaging;

import dev.idempotent.IdempotencyException;
import dev.idempotent.OnDuplicate;
import dev.idempotent.internal.guard.Answer;
import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.Outcome;
import dev.idempotent.spring.internal.run.Calls;
import dev.idempotent.spring.internal.run.Driver;
import dev.idempotent.spring.internal.run.Front;
import dev.idempotent.spring.internal.run.GuardedInvocation;
import dev.idempotent.spring.internal.run.Origin;
import dev.idempotent.spring.internal.run.Reply;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Applies {@code @Idempotent} to a message listener, on its container's thread. What cannot be
 * decided yet is left to the container to deliver again.
 */
record ListenerFront(Driver driver, Calls calls) implements Front.Step {
  @Override
  public @Nullable Object invoke(GuardedInvocation invocation) throws Throwable {
    Delivery delivery = Delivery.swap(null);
    if (delivery == null) {
      return driver.invoke(invocation);
    }
    try {
      return deliver(invocation, delivery);
    } catch (IdempotencyException refusal) {
      if (refusal.getRetryAfter() == null || delivery.isSettled()) {
        throw refusal;
      }
      // Thrown, it would reach error handlers, which may drop or dead-letter the message.
      delivery.postpone(refusal);
      return invocation.noAnswer();
    } finally {
      Delivery.swap(delivery);
    }
  }

  private @Nullable Object deliver(GuardedInvocation invocation, Delivery delivery)
      throws Throwable {
    // A method that hands its message back has failed, although it returns.
    Reply reply = delivery::isNacked;
    Origin origin = Origin.THREAD.withHeaders(delivery::header);
    Call call = calls.of(invocation, origin, Objects.toString(delivery.subscriber(), ""), reply);
    if (call == null) {
      return invocation.proceed(null);
    }
    Answer answer = driver.run(call, reply, invocation::proceed);
    // This outcome under SKIP is the method's own DuplicateRequestException.
    if (answer.outcome() == Outcome.DUPLICATE_REQUEST
        && call.operation().onDuplicate() == OnDuplicate.SKIP) {
      answer.report();
      delivery.markDuplicate();
      return null;
    }
    Object result = answer.get();
    if (answer.outcome() == Outcome.SKIPPED || answer.outcome() == Outcome.REPLAYED) {
      delivery.markDuplicate();
    }
    return result;
  }
}
