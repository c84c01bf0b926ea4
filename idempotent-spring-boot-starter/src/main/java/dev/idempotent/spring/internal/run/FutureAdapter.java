package dev.idempotent.spring.internal.run;

import dev.idempotent.internal.guard.Admission;
import dev.idempotent.internal.guard.Answer;
import dev.idempotent.internal.guard.Ending;
import dev.idempotent.internal.guard.Outcome;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** A {@link CompletionStage} or, under {@code @Async}, any future. */
@SuppressWarnings("FutureReturnValueIgnored") // Outcomes are passed on by the callbacks.
final class FutureAdapter implements ResultAdapter {
  /** Not the application's executor, all of whose threads may be waiting for these very futures. */
  static final Executor EXECUTOR = ForkJoinPool.commonPool();

  @Override
  public Object follow(Object holder, RunningCall call) {
    return endAfter(
        holder instanceof CompletionStage<?> stage ? stage : awaited((Future<?>) holder),
        call,
        EXECUTOR);
  }

  @Override
  public Object holding(@Nullable Object result) {
    return CompletableFuture.completedFuture(result);
  }

  @Override
  public Object failing(Throwable refusal) {
    return CompletableFuture.failedFuture(refusal);
  }

  /** Starts a method on another thread, for a caller that must not wait for the store. */
  static CompletableFuture<?> after(CompletableFuture<Admission> admission, Start start) {
    return admission
        .thenComposeAsync(
            decided -> {
              try {
                return (CompletableFuture<?>) Objects.requireNonNull(start.with(decided));
              } catch (Throwable failure) {
                return CompletableFuture.failedFuture(failure);
              }
            },
            EXECUTOR)
        // Cancelling the stage itself before its turn would leave the claim without an owner.
        .copy();
  }

  /**
   * Ends the call when the work ends, and then gives the answer. Cancelling what this returns
   * touches neither the work nor the key.
   */
  static CompletableFuture<@Nullable Object> endAfter(
      CompletionStage<?> work, RunningCall call, Executor executor) {
    PendingCall pending = new PendingCall(call, Ending.UNSEEN);
    CompletableFuture<@Nullable Object> result = new CompletableFuture<>();
    work.whenComplete(
        (value, failure) ->
            deliver(
                Driver.end(pending.take().orElseThrow(), Ending.of(value, failure)),
                result,
                executor));
    return result;
  }

  /** Completes the result with the answer, on a thread where the application's code may run. */
  static void deliver(
      CompletableFuture<Answer> answer,
      CompletableFuture<@Nullable Object> result,
      Executor executor) {
    if (answer.isDone() && answer.join().outcome() == Outcome.COMPLETED && !Threads.isEventLoop()) {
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

  private static void complete(CompletableFuture<@Nullable Object> result, Answer answer) {
    try {
      result.complete(answer.get());
    } catch (Throwable failure) {
      result.completeExceptionally(failure);
    }
  }

  /**
   * A plain future can only be waited for, as {@code @Async} is about to do on this thread anyway.
   */
  private static CompletionStage<?> awaited(Future<?> work) {
    try {
      return CompletableFuture.completedFuture(work.get());
    } catch (ExecutionException failure) {
      return CompletableFuture.failedFuture(
          Objects.requireNonNullElse(failure.getCause(), failure));
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      return CompletableFuture.failedFuture(new CancellationException().initCause(interrupted));
    } catch (RuntimeException cancelled) {
      return CompletableFuture.failedFuture(cancelled);
    }
  }

  @FunctionalInterface
  interface Start {
    @Nullable Object with(Admission admission) throws Throwable;
  }
}
