package dev.idempotent.spring.internal.http;

import dev.idempotent.internal.guard.Answer;
import dev.idempotent.internal.guard.Claim;
import dev.idempotent.spring.internal.run.Admissions;
import dev.idempotent.spring.internal.run.PendingClaim;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatusCode;
import org.springframework.web.reactive.result.view.Rendering;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/** A handler's work under its claim. */
@SuppressWarnings("FutureReturnValueIgnored") // A claim's futures never fail.
final class ReactiveHandlerRun {

  private final KeyedHandler handler;
  private final ReactiveRecordedResponse response;
  private final AtomicBoolean errorStatus;
  private final AtomicReference<@Nullable Claim> open;
  private final boolean stream;
  private volatile @Nullable Object result;
  private volatile @Nullable Throwable failure;
  private volatile boolean finished;

  /** {@code errorStatus} is set if the handler ends with a status of 400 or above. */
  ReactiveHandlerRun(
      KeyedHandler handler,
      Claim claim,
      ReactiveRecordedResponse response,
      AtomicBoolean errorStatus) {
    this.handler = handler;
    this.response = response;
    this.errorStatus = errorStatus;
    this.open = new AtomicReference<>(claim);
    this.stream = handler.method().returnType().toClass() != Mono.class;
  }

  /** Watches the work. Retrying advice further out may have it run again; the last run counts. */
  Flux<Object> follow(KeyedHandler called, Flux<Object> work, ContextView view) {
    Claim claim = open.get();
    // A handler that another has called is part of that one's work.
    if (claim == null || !called.equals(handler)) {
      return work;
    }
    finished = false;
    result = null;
    Flux<Object> watched =
        work.doOnNext(value -> result = value)
            .doOnError(this::finish)
            .doOnComplete(() -> finish(null));
    if (stream) {
      return watched;
    }
    // Behind a future, only the work itself refers to what notices its loss.
    PendingClaim pending = new PendingClaim(claim, lost -> abandon());
    CompletableFuture<?> end =
        watched
            .singleOrEmpty()
            .contextWrite(view)
            .toFuture()
            .whenComplete((value, thrown) -> pending.take());
    return Flux.from(Mono.fromFuture(end, true));
  }

  private void finish(@Nullable Throwable thrown) {
    HttpStatusCode rendered = result instanceof Rendering rendering ? rendering.status() : null;
    errorStatus.set(response.status() >= 400 || (rendered != null && rendered.isError()));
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

  /** Returns whether the response to an exception that nothing handled is to be stored. */
  boolean storesErrorPage() {
    return handler.replaysErrors() && open.get() != null && !response.isCommitted();
  }

  /** Ends the claim, once. Unless {@code whole}, there is no response to keep. */
  Mono<Void> end(boolean whole) {
    Claim claim = open.getAndSet(null);
    return claim == null
        ? Mono.empty()
        : Mono.fromFuture(settle(claim, whole), true).publishOn(Admissions.SCHEDULER).then();
  }

  void abandon() {
    Optional.ofNullable(open.getAndSet(null)).ifPresent(Claim::abandon);
  }

  private CompletableFuture<Answer> settle(Claim claim, boolean whole) {
    Throwable thrown = failure;
    // A stream that breaks off does not undo what it has reported.
    boolean brokeOff = thrown != null && stream && !whole && response.isCommitted();
    if (!finished || brokeOff || thrown instanceof CancellationException) {
      return claim.abandon();
    }
    // After a success, an error status tells that the response could not be made.
    boolean keep = whole && (handler.replaysErrors() || response.status() < 400);
    Supplier<@Nullable StoredResponse> recorded = () -> keep ? response.recorded() : null;
    return thrown == null
        ? handler.returned(claim, result, recorded)
        : handler.threw(claim, thrown, recorded);
  }
}
