package dev.idempotent.spring.internal.http;

import dev.idempotent.internal.guard.Answer;
import dev.idempotent.internal.guard.Ending;
import dev.idempotent.internal.guard.Fact;
import dev.idempotent.spring.internal.policy.Policy;
import dev.idempotent.spring.internal.policy.ResultKind;
import dev.idempotent.spring.internal.run.Driver;
import dev.idempotent.spring.internal.run.GuardedInvocation;
import dev.idempotent.spring.internal.run.PendingCall;
import dev.idempotent.spring.internal.run.Publishers;
import dev.idempotent.spring.internal.run.RunningCall;
import dev.idempotent.spring.internal.tx.ReactiveTransaction;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/**
 * Notes how a WebFlux handler's work ends. The {@link ReactiveExchange} says when to end its call.
 */
final class ReactiveHandlerRun {
  private final Policy policy;
  private final ReactiveRecordedResponse response;
  private final ReactiveStatus status;
  private final AtomicReference<@Nullable RunningCall> open;
  private final boolean stream;
  private volatile @Nullable Object result;
  private volatile @Nullable Throwable failure;
  private volatile boolean finished;

  ReactiveHandlerRun(
      Policy policy, RunningCall call, ReactiveRecordedResponse response, ReactiveStatus status) {
    this.policy = policy;
    this.response = response;
    this.status = status;
    this.open = new AtomicReference<>(call);
    this.stream = policy.kind() == ResultKind.STREAM;
  }

  /** Watches the work. Retrying advice further out may have it run again; the last run counts. */
  Flux<Object> follow(GuardedInvocation invocation, ContextView view) {
    RunningCall call = open.get();
    // A handler that another has called is part of that one's work.
    if (call == null || !invocation.policy().equals(policy)) {
      return Publishers.work(invocation, null);
    }
    finished = false;
    result = null;
    Flux<Object> watched =
        Publishers.work(invocation, call)
            .doOnNext(value -> result = value)
            .doOnError(thrown -> finish(call, thrown))
            .doOnComplete(() -> finish(call, null));
    if (stream) {
      return watched;
    }
    // Only the work refers to the PendingCall, so work that is garbage collected is abandoned.
    PendingCall pending = new PendingCall(call, lost -> abandon());
    CompletableFuture<?> end =
        watched
            .singleOrEmpty()
            .contextWrite(view)
            .toFuture()
            .whenComplete((value, thrown) -> pending.take());
    return Flux.from(Mono.fromFuture(end, true));
  }

  private void finish(RunningCall call, @Nullable Throwable thrown) {
    // A filter's transaction rolls back when the client leaves, while the work goes on.
    if (call.claim().call().transaction() instanceof ReactiveTransaction callers
        && callers.hasEnded()) {
      call.claim().learn(Fact.MAY_HAVE_HAPPENED);
    }
    status.setByHandlerToError = response.status() >= 400;
    failure = thrown;
    finished = true;
  }

  boolean isFinished() {
    return finished;
  }

  /** A stream may be endless, so it is cancelled with its client, and its end is never seen. */
  boolean outlivesItsClient() {
    return !stream || finished;
  }

  /** Returns whether the response to an exception that nothing handled may have to be stored. */
  boolean storesErrorPage() {
    return (policy.replayErrors() || !policy.replayOn().isEmpty())
        && open.get() != null
        && !response.isCommitted();
  }

  /** Ends the call, once. Unless {@code whole}, there is no response to keep. */
  Mono<Void> end(boolean whole) {
    RunningCall call = open.getAndSet(null);
    return call == null
        ? Mono.empty()
        : Mono.fromFuture(
            settle(call, whole).thenAcceptAsync(Answer::report, Publishers.EXECUTOR), true);
  }

  void abandon() {
    Optional.ofNullable(open.getAndSet(null))
        .ifPresent(call -> Driver.endUnheard(call, Ending.UNSEEN));
  }

  private CompletableFuture<Answer> settle(RunningCall call, boolean whole) {
    Throwable thrown = failure;
    // A stream that breaks off does not undo what it has reported.
    if (!finished || (thrown != null && stream && !whole && response.isCommitted())) {
      return Driver.end(call, Ending.UNSEEN);
    }
    boolean isFinal = whole && policy.replayOn().contains(response.status());
    status.inReplayOn = isFinal;
    if (isFinal) {
      KeyedCalls.errorIsFinal(call, thrown);
    }
    // After a success, an error status tells that the response could not be made.
    boolean keep =
        whole && (policy.replayErrors() || isFinal || (thrown == null && response.status() < 400));
    return KeyedCalls.end(
        policy, call, Ending.of(result, thrown), () -> keep ? response.recorded() : null);
  }
}
