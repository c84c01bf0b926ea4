package dev.idempotent.spring.internal.http;

import dev.idempotent.internal.guard.Answer;
import dev.idempotent.internal.guard.Causes;
import dev.idempotent.internal.guard.Ending;
import dev.idempotent.spring.internal.policy.Policy;
import dev.idempotent.spring.internal.policy.ResultKind;
import dev.idempotent.spring.internal.run.Driver;
import dev.idempotent.spring.internal.run.GuardedInvocation;
import dev.idempotent.spring.internal.run.RunningCall;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpEntity;
import org.springframework.util.CollectionUtils;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.context.request.async.CallableProcessingInterceptor;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;

/**
 * Notes how a Spring MVC handler's work ends, which may be after the method has returned and on
 * another thread. The {@link ServletExchange} says when to end its call.
 */
@SuppressWarnings("FutureReturnValueIgnored") // The callbacks handle failure themselves.
final class ServletHandlerRun implements CallableProcessingInterceptor {
  private final Policy policy;
  private final RunningCall call;
  private final CompletableFuture<@Nullable Object> callableEnd = new CompletableFuture<>();
  private volatile @Nullable Object result;
  private volatile @Nullable Throwable failure;
  private volatile boolean inMethod;

  /** The calls to restore on the thread of the handler's Callable; null until that starts. */
  private volatile @Nullable List<RunningCall> aroundCallable;

  ServletHandlerRun(Policy policy, RunningCall call) {
    this.policy = policy;
    this.call = call;
  }

  Policy policy() {
    return policy;
  }

  boolean isDuplicate() {
    return call.claim().isDuplicate();
  }

  /** Runs the method. Retrying advice further out may have it run again; the last run counts. */
  @Nullable Object proceed(GuardedInvocation invocation) throws Throwable {
    try {
      inMethod = true;
      failure = null;
      result = invocation.proceed(call);
      // Spring may cancel what it is given at a time-out, which would hide the work's end.
      return result instanceof CompletableFuture<?> future
              && future.getClass() == CompletableFuture.class
          ? future.copy()
          : result;
    } catch (Throwable thrown) {
      failure = thrown;
      throw thrown;
    } finally {
      inMethod = false;
    }
  }

  boolean isInMethod() {
    return inMethod;
  }

  /** Takes what the asynchronous part ended in: a value or an exception. */
  void resumed(@Nullable Object outcome) {
    if (onlyWritingIsLeft()) {
      return;
    }
    if (outcome instanceof Throwable thrown) {
      failure = Causes.unwrap(thrown);
    } else if (policy.kind() == ResultKind.STREAM && outcome instanceof List<?> collected) {
      result = CollectionUtils.lastElement(collected);
    } else {
      result = outcome;
    }
  }

  private boolean onlyWritingIsLeft() {
    Object value = result;
    return (value instanceof HttpEntity<?> entity ? entity.getBody() : value)
        instanceof StreamingResponseBody;
  }

  void errorIsFinal() {
    KeyedCalls.errorIsFinal(call, failure);
  }

  /** Ends the call by the work's outcome. */
  CompletableFuture<Answer> end(Supplier<@Nullable Object> response) {
    return KeyedCalls.end(policy, call, Ending.of(result, failure), response);
  }

  /**
   * Ends the call of a request that was cut short, by a time-out or a broken connection: when the
   * work ends, if that can be seen, and else as {@code outcome_unknown}.
   */
  void endWithoutResponse() {
    if (onlyWritingIsLeft()) {
      end(() -> null).join().report();
    } else if (result instanceof CompletionStage<?> stage) {
      stage.whenComplete((value, thrown) -> endLate(thrown != null ? thrown : value));
    } else if (aroundCallable != null) {
      callableEnd.thenAccept(this::endLate);
    } else {
      Driver.end(call, Ending.UNSEEN).join().report();
    }
  }

  private void endLate(@Nullable Object outcome) {
    resumed(outcome);
    // A future's work does not stop because the future was cancelled.
    if (failure instanceof CancellationException) {
      Driver.endUnheard(call, Ending.UNSEEN);
    } else {
      end(() -> null).thenAccept(Answer::discard);
    }
  }

  @Override
  public <T> void preProcess(NativeWebRequest request, Callable<T> task) {
    aroundCallable = RunningCall.enter(List.of(call));
  }

  @Override
  public <T> void postProcess(
      NativeWebRequest request, Callable<T> task, @Nullable Object outcome) {
    RunningCall.leave(Objects.requireNonNull(aroundCallable));
    callableEnd.complete(outcome);
  }
}
