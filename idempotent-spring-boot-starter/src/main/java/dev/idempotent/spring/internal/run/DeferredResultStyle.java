package dev.idempotent.spring.internal.run;

import dev.idempotent.IdempotencyException;
import dev.idempotent.OnDuplicate;
import dev.idempotent.internal.guard.Answer;
import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.Claim;
import dev.idempotent.internal.guard.Guard;
import dev.idempotent.internal.guard.Operation;
import org.jspecify.annotations.Nullable;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.context.request.async.DeferredResultProcessingInterceptor;

/**
 * A method that returns a {@link DeferredResult}. Once its request has timed out, a result is
 * either the time-out's or dropped unseen, so the work's outcome stays unknown.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A claim's futures never fail.
public final class DeferredResultStyle extends HolderStyle<DeferredResult<?>> {

  public DeferredResultStyle() {
    super(DeferredResult.class);
  }

  @Override
  protected void check(AnnotatedMethod method, Operation operation) {
    if (operation.onDuplicate() == OnDuplicate.SKIP && !operation.duplicateOn().isEmpty()) {
      throw new IllegalArgumentException(
          "SKIP cannot take back a duplicateOn error that is set on a DeferredResult; return a CompletableFuture");
    }
  }

  @Override
  Call inTransaction(Call call) {
    return OutlivedTransaction.around(call);
  }

  @Override
  DeferredResult<?> holding(@Nullable Object result) {
    DeferredResult<@Nullable Object> holder = new DeferredResult<>();
    holder.setResult(result);
    return holder;
  }

  @Override
  DeferredResult<?> follow(DeferredResult<?> work, Claim claim, Guard guard) {
    Watcher watcher = new Watcher(new PendingClaim(claim, Claim::abandon));
    // There is room for one handler. If MVC gets the result, it replaces ours and tells
    // interceptors.
    work.setResultHandler(watcher::settle);
    if (Threads.servesRequest()) {
      CurrentRequest.asyncManager().registerDeferredResultInterceptor(watcher, watcher.of(work));
      CurrentRequest.onEnd(watcher::requestEnded);
    }
    return work;
  }

  private static final class Watcher {
    private final PendingClaim pending;
    private volatile boolean takenByMvc;
    private volatile @Nullable Answer answer;

    Watcher(PendingClaim pending) {
      this.pending = pending;
    }

    void settle(@Nullable Object result) {
      pending
          .take()
          .map(
              claim ->
                  result instanceof Throwable error ? claim.threw(error) : claim.returned(result))
          .filter(written -> written.isDone() || !Threads.isEventLoop())
          .ifPresent(written -> answer = written.join());
    }

    void requestEnded() {
      if (takenByMvc) {
        pending.giveUp();
      }
    }

    DeferredResultProcessingInterceptor of(DeferredResult<?> work) {
      return new DeferredResultProcessingInterceptor() {
        @Override
        public <T> void preProcess(NativeWebRequest request, DeferredResult<T> deferred) {
          takenByMvc = work.equals(deferred);
        }

        @Override
        public <T> void postProcess(
            NativeWebRequest request, DeferredResult<T> deferred, @Nullable Object result) {
          if (takenByMvc) {
            settle(result);
            throwIfDuplicate();
          }
        }
      };
    }

    /** What is thrown here replaces the result, as {@code duplicateOn} needs. */
    private void throwIfDuplicate() {
      try {
        if (answer != null) {
          answer.get();
        }
      } catch (IdempotencyException duplicate) {
        throw duplicate;
      } catch (Throwable theResultItself) {
        // MVC has it already.
      }
    }
  }
}
