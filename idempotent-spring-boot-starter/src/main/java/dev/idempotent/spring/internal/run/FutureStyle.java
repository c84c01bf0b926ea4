package dev.idempotent.spring.internal.run;

import dev.idempotent.IdempotencyException;
import dev.idempotent.internal.guard.Admission;
import dev.idempotent.internal.guard.Answer;
import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.Claim;
import dev.idempotent.internal.guard.Guard;
import dev.idempotent.spring.CallContext;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/** A method that returns a {@link CompletionStage} or, under {@code @Async}, any future. */
@SuppressWarnings("FutureReturnValueIgnored") // They are returned, as objects.
public final class FutureStyle extends AsyncStyle {

  /** Not the application's executor, all of whose threads may be waiting for these very futures. */
  private static final Executor EXECUTOR = ForkJoinPool.commonPool();

  @Override
  public boolean matches(AnnotatedMethod method) {
    Class<?> type = method.returnType().toClass();
    return type == CompletionStage.class
        || type == CompletableFuture.class
        || (type == Future.class && method.isAsync());
  }

  @Override
  protected @Nullable Object invoke(
      MethodInvocation invocation, CallSource calls, CallContext context, Guard guard)
      throws Throwable {
    Call call;
    try {
      call = calls.call(invocation.getArguments(), context, "");
    } catch (IdempotencyException noKey) {
      return CompletableFuture.failedFuture(noKey);
    }
    if (call == null) {
      return invocation.proceed();
    }
    CompletableFuture<Admission> admission = guard.admit(OutlivedTransaction.around(call));
    if (Threads.isEventLoop()) {
      // A copy, since cancelling a stage before its turn would leave the claim without an owner.
      return admission
          .thenComposeAsync(decided -> startLater(invocation, decided), EXECUTOR)
          .copy();
    }
    if (!(admission.join() instanceof Claim claim)) {
      return Stages.of((Answer) admission.join());
    }
    Object work;
    try {
      work = CommitsInDoubt.watch(claim, watched -> invocation.proceed());
    } catch (Throwable failure) {
      return CompletableFuture.completedFuture(claim.threw(failure).join().get());
    }
    return Stages.settle(claim, stage(work), EXECUTOR);
  }

  private static CompletableFuture<@Nullable Object> startLater(
      MethodInvocation invocation, Admission admission) {
    if (!(admission instanceof Claim claim)) {
      return Stages.of((Answer) admission);
    }
    CompletionStage<?> work;
    try {
      work = stage(CommitsInDoubt.watch(claim, watched -> proceedLater(invocation)));
    } catch (Throwable failure) {
      work = CompletableFuture.failedFuture(failure);
    }
    return Stages.settle(claim, work, EXECUTOR);
  }

  private static CompletionStage<?> stage(@Nullable Object work) {
    if (work instanceof CompletionStage<?> stage) {
      return stage;
    }
    // A plain future can only be waited for, as @Async is about to do on this thread anyway.
    try {
      return CompletableFuture.completedFuture(work == null ? null : ((Future<?>) work).get());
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
}
