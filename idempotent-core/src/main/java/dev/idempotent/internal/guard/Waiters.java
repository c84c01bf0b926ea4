package dev.idempotent.internal.guard;

import dev.idempotent.store.Entry;
import dev.idempotent.store.State;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Duplicates that wait for a running call. Those of one key stand in a line that shares one poll,
 * and a freed key is offered to the first alone, so the store's load does not grow with their
 * number.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed poll is simply due again.
final class Waiters implements AutoCloseable {

  private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(40);

  private final Queue<Waiter> arrivals = new ConcurrentLinkedQueue<>();
  // Only the timer's thread touches the lines.
  private final Map<String, Line> lines = new HashMap<>();
  private final Set<Waiter> waiting = ConcurrentHashMap.newKeySet();
  private final TimedStore store;
  private final Ticker ticker;
  private final int limit;
  private volatile boolean closed;

  Waiters(TimedStore store, Ticker ticker, int limit) {
    this.limit = limit;
    this.store = store;
    this.ticker = ticker;
    ticker.add(this::tick);
  }

  /**
   * Ends empty when it is this waiter's turn to claim the key, with the holder's outcome once there
   * is one, or with {@code running} when the time reaches {@code until}.
   */
  CompletableFuture<Optional<Entry>> await(String key, Entry running, long until) {
    Waiter waiter = new Waiter(key, running, until, new CompletableFuture<>());
    waiting.add(waiter);
    arrivals.add(waiter);
    ticker.wake();
    if (closed) {
      waiter.giveUp();
    }
    return waiter.turn.whenComplete((seen, failure) -> waiting.remove(waiter));
  }

  int count() {
    return waiting.size();
  }

  /** Returns whether a further duplicate must be refused at once. Some that race may slip in. */
  boolean isFull() {
    return waiting.size() >= limit;
  }

  private boolean tick(long now) {
    for (Waiter waiter = arrivals.poll(); waiter != null; waiter = arrivals.poll()) {
      lines.computeIfAbsent(waiter.key, key -> new Line(key, now)).waiters.add(waiter);
    }
    lines.values().removeIf(line -> !line.advance(now));
    return !lines.isEmpty();
  }

  @Override
  public void close() {
    closed = true;
    waiting.forEach(Waiter::giveUp);
  }

  private final class Line {
    final String key;
    final Deque<Waiter> waiters = new ArrayDeque<>();
    @Nullable CompletableFuture<Optional<Entry>> poll;
    long pollAt;

    Line(String key, long now) {
      this.key = key;
      this.pollAt = now;
    }

    /** Returns whether anybody still waits. */
    boolean advance(long now) {
      if (poll != null && poll.isDone()) {
        if (!poll.isCompletedExceptionally()) {
          tell(poll.join());
        }
        poll = null;
      }
      waiters.stream().filter(waiter -> now - waiter.until >= 0).forEach(Waiter::giveUp);
      waiters.removeIf(waiter -> waiter.turn.isDone());
      if (poll == null && !waiters.isEmpty() && now - pollAt >= 0) {
        pollAt = now + POLL_NANOS;
        poll = store.find(key);
      }
      return !waiters.isEmpty();
    }

    private void tell(Optional<Entry> seen) {
      if (seen.isEmpty()) {
        waiters.getFirst().turn.complete(seen);
      } else if (seen.get().state() != State.RUNNING) {
        waiters.forEach(waiter -> waiter.turn.complete(seen));
      }
    }
  }

  private record Waiter(
      String key, Entry running, long until, CompletableFuture<Optional<Entry>> turn) {
    void giveUp() {
      turn.complete(Optional.of(running));
    }
  }
}
