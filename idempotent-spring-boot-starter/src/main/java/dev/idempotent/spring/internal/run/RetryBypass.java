package dev.idempotent.spring.internal.run;

import dev.idempotent.IdempotencyException;
import dev.idempotent.internal.guard.ErrorCode;
import dev.idempotent.internal.guard.Fate;
import java.util.List;
import java.util.function.UnaryOperator;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Carries past {@code @Retryable} each exception that another attempt cannot change: the answer to
 * a duplicate, and a failure that keeps the key. Inside the retrying advice it becomes a result,
 * and outside an exception again.
 */
record RetryBypass(Throwable failure) {
  static @Nullable Object wrap(MethodInvocation invocation) throws Throwable {
    if (isReactor(invocation)) {
      return Reactive.wrap(invocation, invocation.proceed());
    }
    GuardedInvocation.forgetCalls(invocation);
    try {
      return invocation.proceed();
    } catch (Throwable failure) {
      if (isFinal(failure, invocation)) {
        return new RetryBypass(failure);
      }
      throw failure;
    }
  }

  static @Nullable Object unwrap(MethodInvocation invocation) throws Throwable {
    Object result = invocation.proceed();
    if (result instanceof RetryBypass bypass) {
      throw bypass.failure;
    }
    return isReactor(invocation) ? Reactive.unwrap(result) : result;
  }

  private static boolean isFinal(Throwable failure, MethodInvocation invocation) {
    List<RunningCall> calls = GuardedInvocation.callsOf(invocation);
    if (failure instanceof ControlFlow) {
      return true;
    }
    if (calls.isEmpty()) {
      // The method was not entered. Of our refusals, only a store that is down is worth a retry.
      return ErrorCode.isRefusal(failure)
          && ((IdempotencyException) failure).getStatus() != ErrorCode.STORE_UNAVAILABLE.status();
    }
    return calls.stream()
        .anyMatch(
            call ->
                call.claim.isDuplicate()
                    || call.reply.brokeOff(failure)
                    || call.fateAfter(failure) != Fate.FREE);
  }

  private static boolean isReactor(MethodInvocation invocation) {
    return invocation
        .getMethod()
        .getReturnType()
        .getName()
        .matches("reactor\\.core\\.publisher\\.(Mono|Flux)|org\\.reactivestreams\\.Publisher");
  }

  /** Here the advice retries by subscribing again. */
  private static final class Reactive {
    static @Nullable Object wrap(MethodInvocation invocation, @Nullable Object work) {
      return transform(
          work,
          values ->
              values
                  .doFirst(() -> GuardedInvocation.forgetCalls(invocation))
                  .onErrorResume(
                      failure -> isFinal(failure, invocation),
                      failure -> Mono.just(new RetryBypass(failure))));
    }

    static @Nullable Object unwrap(@Nullable Object work) {
      return transform(
          work,
          values ->
              values.handle(
                  (value, sink) -> {
                    if (value instanceof RetryBypass bypass) {
                      sink.error(bypass.failure);
                    } else {
                      sink.next(value);
                    }
                  }));
    }

    private static @Nullable Object transform(
        @Nullable Object work, UnaryOperator<Flux<Object>> operator) {
      if (!(work instanceof Publisher<?> publisher)) {
        return work;
      }
      Flux<Object> changed = operator.apply(Flux.from(publisher));
      return work instanceof Mono ? changed.singleOrEmpty() : changed;
    }
  }
}
