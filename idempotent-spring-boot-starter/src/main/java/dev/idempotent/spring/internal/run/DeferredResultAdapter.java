package dev.idempotent.spring.internal.run;

import dev.idempotent.IdempotencyException;
import dev.idempotent.internal.guard.Ending;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.context.request.async.DeferredResultProcessingInterceptor;

/**
 * A {@link DeferredResult}. Once its request has timed out, a result is either the time-out's or
 * dropped unseen, so the work's outcome stays unknown.
 */
final class DeferredResultAdapter implements ResultAdapter {
  @Override
  public Object follow(Object holder, RunningCall call) {
    DeferredResult<?> work = (DeferredResult<?>) holder;
    Watcher watcher = new Watcher(work, new PendingCall(call, Ending.UNSEEN));
    // There is room for one handler. If MVC gets the result, it replaces ours and tells
    // interceptors.
    work.setResultHandler(watcher::end);
    if (Threads.servesRequest()) {
      ServletRequests.asyncManager().registerDeferredResultInterceptor(watcher, watcher);
      ServletRequests.onEnd(watcher::requestEnded);
    }
    return work;
  }

  @Override
  public Object holding(@Nullable Object result) {
    DeferredResult<@Nullable Object> holder = new DeferredResult<>();
    holder.setResult(result);
    return holder;
  }

  /** Called on whichever thread sets the result. */
  private static final class Watcher implements DeferredResultProcessingInterceptor {
    private final DeferredResult<?> work;
    private final PendingCall pending;
    private final Lock settling = new ReentrantLock();
    private volatile boolean takenByMvc;
    private volatile @Nullable IdempotencyException refusal;

    Watcher(DeferredResult<?> work, PendingCall pending) {
      this.work = work;
      this.pending = pending;
    }

    void end(@Nullable Object result) {
      Ending ending =
          result instanceof Throwable error ? Ending.threw(error) : Ending.returned(result);
      if (Threads.isEventLoop()) {
        pending.take().ifPresent(call -> Driver.endUnheard(call, ending));
        return;
      }
      // If the result is set just as MVC takes it, two threads come here. MVC's must wait.
      settling.lock();
      try {
        RunningCall call = pending.take().orElse(null);
        if (call != null) {
          Driver.end(call, ending).join().get();
        }
      } catch (IdempotencyException duplicate) {
        refusal = duplicate;
      } catch (Throwable theResultItself) {
        // Whoever waits for the holder has it already.
      } finally {
        settling.unlock();
      }
    }

    void requestEnded() {
      if (takenByMvc) {
        pending.givingUp().run();
      }
    }

    @Override
    public <T> void preProcess(NativeWebRequest request, DeferredResult<T> deferred) {
      takenByMvc = work.equals(deferred);
    }

    /** What is thrown here replaces the result, as {@code duplicateOn} needs. */
    @Override
    public <T> void postProcess(
        NativeWebRequest request, DeferredResult<T> deferred, @Nullable Object result) {
      if (takenByMvc) {
        end(result);
        IdempotencyException duplicate = refusal;
        if (duplicate != null) {
          throw duplicate;
        }
      }
    }
  }
}
