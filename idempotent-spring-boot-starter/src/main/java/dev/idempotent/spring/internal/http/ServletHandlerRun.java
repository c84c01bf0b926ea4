package dev.idempotent.spring.internal.http;

import dev.idempotent.internal.guard.Answer;
import dev.idempotent.internal.guard.Causes;
import dev.idempotent.internal.guard.Claim;
import dev.idempotent.spring.internal.run.CallStyle;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpEntity;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.context.request.async.CallableProcessingInterceptor;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;

/** A handler's work under its claim, which may go on after the method has returned. */
@SuppressWarnings("FutureReturnValueIgnored") // A claim's futures never fail.
final class ServletHandlerRun implements CallableProcessingInterceptor {

  private final KeyedHandler handler;
  private final Claim claim;
  private final CompletableFuture<@Nullable Object> callableEnd = new CompletableFuture<>();
  private volatile @Nullable Object result;
  private volatile @Nullable Throwable failure;
  private volatile boolean inMethod;
  private volatile boolean callableStarted;

  ServletHandlerRun(KeyedHandler handler, Claim claim) {
    this.handler = handler;
    this.claim = claim;
  }

  KeyedHandler handler() {
    return handler;
  }

  Claim claim() {
    return claim;
  }

  /** Runs the method. Retrying advice further out may have it run again; the last run counts. */
  @Nullable Object proceed(MethodInvocation invocation) throws Throwable {
    try {
      inMethod = true;
      failure = null;
      result = CallStyle.proceed(invocation, claim);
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
    } else {
      result = outcome;
    }
  }

  private boolean onlyWritingIsLeft() {
    Object value = result;
    return (value instanceof HttpEntity<?> entity ? entity.getBody() : value)
        instanceof StreamingResponseBody;
  }

  /** Ends the claim by the work's outcome. */
  CompletableFuture<Answer> end(Supplier<@Nullable StoredResponse> response) {
    Throwable thrown = failure;
    return thrown == null
        ? handler.returned(claim, result, response)
        : handler.threw(claim, thrown, response);
  }

  /**
   * Ends the claim of a request that was cut short, by a time-out or a broken connection: when the
   * work ends, if that can be seen, and else as {@code outcome_unknown}.
   */
  void endWithoutResponse() {
    if (onlyWritingIsLeft()) {
      end(() -> null).join();
    } else if (result instanceof CompletionStage<?> stage) {
      stage.whenComplete(this::endLate);
    } else if (callableStarted) {
      callableEnd.thenAccept(outcome -> endLate(outcome, null));
    } else {
      claim.abandon().join();
    }
  }

  private void endLate(@Nullable Object value, @Nullable Throwable thrown) {
    resumed(thrown != null ? thrown : value);
    // A future's work does not stop because the future was cancelled.
    if (failure instanceof CancellationException) {
      claim.abandon();
    } else {
      end(() -> null);
    }
  }

  @Override
  public <T> void preProcess(NativeWebRequest request, Callable<T> task) {
    callableStarted = true;
  }

  @Override
  public <T> void postProcess(
      NativeWebRequest request, Callable<T> task, @Nullable Object outcome) {
    callableEnd.complete(outcome);
  }
}
