package dev.idempotent.spring.internal.run;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import kotlin.Unit;
import kotlinx.coroutines.Deferred;
import kotlinx.coroutines.Job;
import kotlinx.coroutines.future.FutureKt;
import org.jspecify.annotations.Nullable;

/**
 * A Kotlin {@link Job} or {@link Deferred}. The caller gets one that completes once the key has
 * settled, so that a retry right after {@code await} or {@code join} finds it so.
 */
final class JobAdapter implements ResultAdapter {
  @Override
  public Object follow(Object holder, RunningCall call) {
    Job job = (Job) holder;
    CompletableFuture<?> work =
        job instanceof Deferred<?> deferred
            ? FutureKt.asCompletableFuture(deferred)
            : FutureKt.asCompletableFuture(job);
    Deferred<?> settled =
        FutureKt.asDeferred(FutureAdapter.endAfter(work, call, FutureAdapter.EXECUTOR));
    settled.invokeOnCompletion(
        cause -> {
          if (cause instanceof CancellationException cancelled) {
            job.cancel(cancelled);
          }
          return Unit.INSTANCE;
        });
    // A lazy job would hold its key for ever, since nobody else can start it now.
    job.start();
    return settled;
  }

  @Override
  public Object holding(@Nullable Object result) {
    return FutureKt.asDeferred(CompletableFuture.completedFuture(result));
  }
}
