package dev.idempotent.internal.guard;

import dev.idempotent.store.Change;
import dev.idempotent.store.Entry;
import dev.idempotent.store.IdempotencyStore;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The store, with a time limit on every operation and each one reported to the listener. New work
 * is refused unsent when the {@link StoreWatch} says so.
 */
@SuppressWarnings("FutureReturnValueIgnored") // The callbacks only pass outcomes on.
final class TimedStore implements IdempotencyStore, AutoCloseable {

  private final IdempotencyStore store;
  private final Duration timeout;
  private final long patience;
  private final Ticker ticker;
  private final GuardListener listener;
  private final StoreWatch watch;
  // All have the same time-out, so the oldest is always the next to expire.
  private final Queue<Pending<?>> pending = new ConcurrentLinkedQueue<>();
  private volatile boolean closed;

  TimedStore(IdempotencyStore store, Duration timeout, Ticker ticker, GuardListener listener) {
    this.store = store;
    this.timeout = Operation.checked("store-timeout", timeout);
    // Expiry is noticed up to a tick late, and the caller must still hear within the time-out.
    this.patience =
        Math.max(timeout.minus(Ticker.TICK.multipliedBy(2)).toNanos(), timeout.toNanos() / 2);
    this.ticker = ticker;
    this.listener = listener;
    this.watch = new StoreWatch(store, timeout, ticker);
    ticker.add(this::expire);
  }

  Duration timeout() {
    return timeout;
  }

  /** Returns the nanoseconds after which an operation is given up. */
  long patience() {
    return patience;
  }

  boolean isAvailable() {
    return watch.isAvailable();
  }

  @Override
  public CompletableFuture<Optional<Entry>> claim(String key, long owner, Duration hold) {
    return claim(key, owner, hold, () -> {});
  }

  /**
   * If the claim fails, it may still have landed or land later. {@code takeBack} then runs once the
   * store itself is through with it, so that only a claim held up in the network can come after it.
   */
  CompletableFuture<Optional<Entry>> claim(
      String key, long owner, Duration hold, Runnable takeBack) {
    Throwable refusal = refusal("claim");
    return refusal != null
        ? CompletableFuture.failedFuture(refusal)
        : claimUnrefused(key, owner, hold, takeBack);
  }

  /** Claims however the store copes, as for a call that has already run. */
  CompletableFuture<Optional<Entry>> claimUnrefused(
      String key, long owner, Duration hold, Runnable takeBack) {
    if (closed) {
      return CompletableFuture.failedFuture(shutDown());
    }
    CompletableFuture<Optional<Entry>> sent = send(() -> store.claim(key, owner, hold));
    return takenBackIfFailed(limit("claim", key, sent), sent, takeBack);
  }

  private static <T> CompletableFuture<T> takenBackIfFailed(
      CompletableFuture<T> answer, CompletableFuture<T> sent, Runnable takeBack) {
    return answer.whenComplete(
        (holder, failure) -> {
          if (failure != null) {
            sent.whenComplete(
                (lateHolder, lateFailure) -> {
                  if (lateFailure == null
                      || !(Causes.unwrap(lateFailure) instanceof NotSentException)) {
                    takeBack.run();
                  }
                });
          }
        });
  }

  /** The same for several keys, which count as one operation. */
  List<CompletableFuture<Optional<Entry>>> claimAll(
      List<String> keys, long owner, Duration hold, Consumer<String> takeBack) {
    Throwable refusal = refusal("claim");
    if (refusal != null) {
      return Collections.nCopies(keys.size(), CompletableFuture.failedFuture(refusal));
    }
    List<CompletableFuture<Optional<Entry>>> sent =
        sendAll(keys.size(), () -> store.claimAll(keys, owner, hold));
    List<CompletableFuture<Optional<Entry>>> answers = limitAll("claim", keys.get(0), sent);
    return IntStream.range(0, keys.size())
        .mapToObj(
            i -> takenBackIfFailed(answers.get(i), sent.get(i), () -> takeBack.accept(keys.get(i))))
        .toList();
  }

  @Override
  public CompletableFuture<Boolean> update(Change change) {
    return limit("update", change.key(), send(() -> store.update(change)));
  }

  /** Tells each change's fate on its own, but counts the batch as one operation. */
  @Override
  public List<CompletableFuture<Boolean>> updateAll(List<Change> changes) {
    return limitAll(
        "update", changes.get(0).key(), sendAll(changes.size(), () -> store.updateAll(changes)));
  }

  private static <T> List<CompletableFuture<T>> sendAll(
      int size, Supplier<List<CompletableFuture<T>>> batch) {
    try {
      return batch.get();
    } catch (RuntimeException failure) {
      return Collections.nCopies(size, CompletableFuture.failedFuture(failure));
    }
  }

  private <T> List<CompletableFuture<T>> limitAll(
      String command, String firstKey, List<CompletableFuture<T>> sent) {
    List<CompletableFuture<T>> answers = sent.stream().map(CompletableFuture::copy).toList();
    limit(command, firstKey, CompletableFuture.allOf(sent.toArray(CompletableFuture<?>[]::new)))
        .whenComplete(
            (all, failure) -> {
              if (failure instanceof TimeoutException) {
                answers.forEach(answer -> answer.completeExceptionally(failure));
              }
            });
    return answers;
  }

  @Override
  public CompletableFuture<Optional<Entry>> find(String key) {
    return unlessRefused("find", key, () -> store.find(key));
  }

  /**
   * On a cold JVM, loading the client can take several time-outs. Those go unreported, and only if
   * all tries fail does an ordinary find follow.
   */
  CompletableFuture<Optional<Entry>> warmUp(String key, long until) {
    return send(() -> store.find(key))
        .copy()
        .orTimeout(timeout.toNanos(), TimeUnit.NANOSECONDS)
        .exceptionallyCompose(
            failure ->
                Causes.match(failure, TimeoutException.class::isInstance)
                        && ticker.now() - until < 0
                    ? warmUp(key, until)
                    : find(key));
  }

  @Override
  public CompletableFuture<Boolean> remove(String key) {
    return unlessRefused("remove", key, () -> store.remove(key));
  }

  private <T> CompletableFuture<T> unlessRefused(
      String command, String key, Supplier<CompletableFuture<T>> operation) {
    Throwable refusal = refusal(command);
    return refusal != null
        ? CompletableFuture.failedFuture(refusal)
        : limit(command, key, send(operation));
  }

  /** Returns why the command may not be sent, or null. To the listener that is a failure too. */
  private @Nullable Throwable refusal(String command) {
    Throwable refusal = closed ? shutDown() : watch.refusal();
    if (refusal != null) {
      listener.storeCalled(command, 0, refusal);
    }
    return refusal;
  }

  /** Turns a store that throws into one that fails. */
  static <T> CompletableFuture<T> send(Supplier<CompletableFuture<T>> operation) {
    try {
      return operation.get();
    } catch (RuntimeException failure) {
      return CompletableFuture.failedFuture(failure);
    }
  }

  private <T> CompletableFuture<T> limit(String command, String key, CompletableFuture<T> sent) {
    Pending<T> operation = new Pending<>(command, key);
    watch.sent();
    sent.whenComplete(operation::end);
    if (!operation.answer.isDone()) {
      pending.add(operation);
      ticker.wake();
      if (closed) {
        close();
      }
    }
    return operation.answer;
  }

  private boolean expire(long now) {
    for (Pending<?> oldest = pending.peek(); oldest != null; oldest = pending.peek()) {
      if (!oldest.answer.isDone()) {
        if (now - oldest.start < patience) {
          watch.tick(now, now - oldest.start);
          return true;
        }
        oldest.end(
            null,
            new TimeoutException("The store did not answer within " + timeout.toMillis() + " ms"));
      }
      pending.poll();
    }
    return watch.tick(now, 0);
  }

  /** With the timer gone nothing would expire, so nothing may be left waiting. */
  @Override
  public void close() {
    closed = true;
    pending.forEach(operation -> operation.end(null, shutDown()));
  }

  private static TimeoutException shutDown() {
    return new TimeoutException("The application has shut down");
  }

  private final class Pending<T> {
    final String command;
    final String key;
    final long start = ticker.now();
    final CompletableFuture<T> answer = new CompletableFuture<>();
    final AtomicBoolean ended = new AtomicBoolean();

    Pending(String command, String key) {
      this.command = command;
      this.key = key;
    }

    void end(@Nullable T value, @Nullable Throwable failure) {
      if (!ended.compareAndSet(false, true)) {
        return;
      }
      Throwable cause = failure == null ? null : Causes.unwrap(failure);
      long nanos = ticker.now() - start;
      listener.storeCalled(command, nanos, cause);
      if (cause == null) {
        watch.answered();
        answer.complete(value);
      } else {
        watch.failed(key, cause instanceof StoreFullException ? 0 : nanos);
        answer.completeExceptionally(cause);
      }
    }
  }
}
