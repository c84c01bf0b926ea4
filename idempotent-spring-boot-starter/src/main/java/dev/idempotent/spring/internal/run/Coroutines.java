package dev.idempotent.spring.internal.run;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import kotlin.coroutines.AbstractCoroutineContextElement;
import kotlin.coroutines.Continuation;
import kotlin.coroutines.CoroutineContext;
import kotlin.coroutines.EmptyCoroutineContext;
import kotlinx.coroutines.BuildersKt;
import kotlinx.coroutines.Dispatchers;
import kotlinx.coroutines.Job;
import kotlinx.coroutines.ThreadContextElement;
import kotlinx.coroutines.flow.Flow;
import kotlinx.coroutines.reactive.ReactiveFlowKt;
import kotlinx.coroutines.reactor.MonoKt;
import kotlinx.coroutines.reactor.ReactorContext;
import kotlinx.coroutines.reactor.ReactorFlowKt;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/**
 * What a coroutine needs beside {@link Publishers}. Spring's proxies give advice a publisher for a
 * suspend function, and hand Reactor's context down to it. From there, the caller and the running
 * calls are put on each thread that the coroutine runs on, for the blocking code that it calls.
 */
final class Coroutines {
  static final CoroutineContext ON_EACH_THREAD = new ThreadState();

  private static final long SESSION_WAIT_SECONDS = 10;

  private Coroutines() {}

  /**
   * Returns the flow, collected in a coroutine of its own that has {@link #ON_EACH_THREAD}. With
   * {@code flowOn} instead, kotlinx-coroutines 1.11 would leave one caller on a thread for the
   * next.
   */
  static Object onEachThread(Object made, Context more) {
    Flow<?> flow = (Flow<?>) made;
    Flow<Object> apart =
        (collector, caller) -> {
          CoroutineContext own = caller.getContext().minusKey(Job.Key).plus(ON_EACH_THREAD);
          Flux<Object> values = ReactorFlowKt.asFlux(flow, own);
          return ReactiveFlowKt.asFlow(values.contextWrite(more)).collect(collector, caller);
        };
    return apart;
  }

  /**
   * Runs a suspend function to its end. Unlike {@code block}, this runs the coroutines queued on
   * this thread.
   */
  static @Nullable Object await(Mono<?> work) {
    try {
      return BuildersKt.runBlocking(
          EmptyCoroutineContext.INSTANCE,
          (scope, caller) -> MonoKt.awaitSingleOrNull(work, caller));
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw (CancellationException) new CancellationException().initCause(interrupted);
    }
  }

  /** Returns a suspend function's arguments, with more in the context that Spring starts it in. */
  @SuppressWarnings("unchecked") // A continuation takes whatever its function returns.
  static @Nullable Object[] startingIn(CoroutineContext more, @Nullable Object[] given) {
    Continuation<Object> caller = (Continuation<Object>) requireNonNull(given[given.length - 1]);
    @Nullable Object[] arguments = given.clone();
    arguments[given.length - 1] = new InContext(caller.getContext().plus(more), caller);
    return arguments;
  }

  /**
   * For a function that is awaited: its caller's dispatcher may have only the thread that waits.
   */
  static @Nullable Object[] unconfined(@Nullable Object[] given) {
    return startingIn(Dispatchers.getUnconfined(), given);
  }

  record InContext(CoroutineContext context, Continuation<Object> caller)
      implements Continuation<Object> {
    @Override
    public CoroutineContext getContext() {
      return context;
    }

    @Override
    public void resumeWith(Object result) {
      caller.resumeWith(result);
    }
  }

  private record Before(List<RunningCall> calls, @Nullable Origin origin) {}

  private static final class ThreadState extends AbstractCoroutineContextElement
      implements ThreadContextElement<Before> {
    ThreadState() {
      super(new CoroutineContext.Key<ThreadState>() {});
    }

    @Override
    public Before updateThreadContext(CoroutineContext coroutine) {
      ReactorContext reactor = coroutine.get(ReactorContext.Key);
      ContextView view = reactor == null ? Context.empty() : reactor.getContext();
      Before before = new Before(RunningCall.onThread(), Origin.CARRIED.get());
      // In place of the thread's own: another request may be resuming this coroutine.
      RunningCall.leave(Publishers.callsIn(view));
      Origin.CARRIED.set(view.hasKey(Origin.class) ? Origin.lazy(() -> originOf(view)) : null);
      return before;
    }

    /** On WebFlux this may wait for the session. On an event loop that might never come. */
    private static Origin originOf(ContextView view) {
      return requireNonNull(
          Publishers.originOf(view, view.get(Origin.class))
              .contextWrite(view)
              .toFuture()
              .orTimeout(SESSION_WAIT_SECONDS, TimeUnit.SECONDS)
              .join());
    }

    @Override
    public void restoreThreadContext(CoroutineContext coroutine, Before before) {
      RunningCall.leave(before.calls);
      Origin.CARRIED.set(before.origin);
    }
  }
}
