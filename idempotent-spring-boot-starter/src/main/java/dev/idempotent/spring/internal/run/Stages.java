package dev.idempotent.spring.internal.run;

import dev.idempotent.internal.guard.Answer;
import dev.idempotent.internal.guard.Causes;
import dev.idempotent.internal.guard.Claim;
import dev.idempotent.internal.guard.Outcome;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Joins the application's futures to the guard's, which end on threads that are not for it. */
@SuppressWarnings("FutureReturnValueIgnored") // Outcomes are passed on by the callbacks.
public final class Stages {

  private Stages() {}

  /**
   * Ends the claim when the work ends, and then gives the answer. Cancelling what this returns
   * touches neither the work nor the key.
   */
  public static CompletableFuture<@Nullable Object> settle(
      Claim claim, CompletionStage<?> work, Executor executor) {
    PendingClaim pending = new PendingClaim(claim, Claim::abandon);
    CompletableFuture<@Nullable Object> result = new CompletableFuture<>();
    work.whenComplete(
        (value, failure) -> {
          Claim ended = pending.take().orElseThrow();
          deliver(
              failure == null ? ended.returned(value) : ended.threw(Causes.unwrap(failure)),
              result,
              executor);
        });
    return result;
  }

  /**
   * Completes the result with the answer: at once if it is a plain success, else by the executor.
   */
  public static void deliver(
      CompletableFuture<Answer> answer,
      CompletableFuture<@Nullable Object> result,
      Executor executor) {
    if (answer.isDone() && answer.join().outcome() == Outcome.COMPLETED) {
      complete(result, answer.join());
      return;
    }
    answer
        .thenAcceptAsync(ready -> complete(result, ready), executor)
        .exceptionally(
            rejected -> {
              // Better on the wrong thread than never.
              complete(result, answer.join());
              return null;
            });
  }

  /** Returns the answer as a future that is done. */
  public static CompletableFuture<@Nullable Object> of(Answer answer) {
    CompletableFuture<@Nullable Object> result = new CompletableFuture<>();
    complete(result, answer);
    return result;
  }

  private static void complete(CompletableFuture<@Nullable Object> result, Answer answer) {
    try {
      result.complete(answer.get());
    } catch (Throwable failure) {
      result.completeExceptionally(failure);
    }
  }
}
