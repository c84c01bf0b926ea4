package dev.idempotent.spring.internal.run;

import dev.idempotent.internal.guard.Answer;
import dev.idempotent.spring.internal.policy.ResultKind;
import org.jspecify.annotations.Nullable;

/**
 * One kind of holder that a method returns in place of its result. The adapter sees the work behind
 * it end, and wraps an answer in it. Reactive types go through {@link GuardedSubscription}.
 */
interface ResultAdapter {
  static ResultAdapter of(ResultKind kind, Driver driver) {
    return switch (kind) {
      case FUTURE -> new FutureAdapter();
      case CALLABLE -> new CallableAdapter(driver);
      case WEB_ASYNC_TASK -> new WebAsyncTaskAdapter(new CallableAdapter(driver));
      case DEFERRED_RESULT -> new DeferredResultAdapter();
      case JOB -> new JobAdapter();
      default -> throw new IllegalStateException(kind + " has no holder");
    };
  }

  /** Returns what the caller gets in place of the method's holder, and sees that the call ends. */
  Object follow(Object holder, RunningCall call);

  /** Returns a holder of a result that is known already. */
  Object holding(@Nullable Object result);

  /** Gives the caller a refusal. */
  default Object failing(Throwable refusal) throws Throwable {
    throw refusal;
  }

  /** Gives the caller an answer for which the method did not run. */
  default Object answering(Answer answer) throws Throwable {
    try {
      return holding(answer.get());
    } catch (Throwable refusal) {
      return failing(refusal);
    }
  }
}
