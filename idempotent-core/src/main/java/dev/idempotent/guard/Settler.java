package dev.idempotent.guard;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.idempotent.store.Change;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Writes how calls ended: at once or in the next batch, and again until the store confirms it. */
@SuppressWarnings("FutureReturnValueIgnored") // The callbacks handle failure themselves.
final class Settler {

  private static final System.Logger LOG = System.getLogger(Settler.class.getName());
  private static final int MAX_UNWRITTEN = 10_000;
  private static final int MAX_RETRIES = 100_000;
  private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  /** A frozen store applies a claim whenever it wakes, however short the claim's own life. */
  private static final Duration TAKE_BACK_FOR = Duration.ofHours(1);

  private final Map<String, Change> unwritten = new ConcurrentHashMap<>();
  private final Queue<Write> nextBatch = new ConcurrentLinkedQueue<>();
  private final Queue<Write> retries = new ConcurrentLinkedQueue<>();
  private final AtomicInteger retryCount = new AtomicInteger();
  private final AtomicInteger open = new AtomicInteger();
  private final TimedStore store;
  private final Ticker ticker;
  private volatile boolean failing;
  private long retryAt = System.nanoTime();

  Settler(TimedStore store, Ticker ticker) {
    this.store = store;
    this.ticker = ticker;
    ticker.add(this::flush);
  }

  /**
   * Keeps trying for {@code hold}, after which the claim is gone anyway, and runs {@code refused}
   * if the key turns out not to be the owner's. If awaited, the future ends with the first attempt.
   */
  CompletableFuture<?> settle(Change change, Duration hold, boolean awaited, Runnable refused) {
    unwritten.put(change.key(), change);
    Write write = open(change, hold, refused);
    // Callers that outrun the batches do their own writing, which slows them to the store's pace.
    if (awaited || unwritten.size() > MAX_UNWRITTEN) {
      return follow(write, store.update(change));
    }
    nextBatch.add(write);
    ticker.wake();
    return completedFuture(null);
  }

  /** Releases a claim that may have landed although its call did not get it. */
  void takeBack(String key, long owner) {
    // An outage makes one of these for each call; they must not crowd out real outcomes.
    if (retryCount.get() < MAX_RETRIES / 2) {
      retry(open(Change.release(key, owner), TAKE_BACK_FOR, () -> {}));
    }
  }

  /** Returns how the key's last call here ended, if the store has not confirmed that yet. */
  @Nullable Change unwritten(String key) {
    return unwritten.get(key);
  }

  boolean isEmpty() {
    return open.get() == 0;
  }

  private Write open(Change change, Duration patience, Runnable refused) {
    open.incrementAndGet();
    return new Write(change, System.nanoTime() + patience.toNanos(), refused);
  }

  private boolean flush(long now) {
    List<Write> batch = new ArrayList<>();
    for (Write write = nextBatch.poll(); write != null; write = nextBatch.poll()) {
      batch.add(write);
    }
    if (now - retryAt >= 0) {
      retryAt = now + RETRY_NANOS;
      // One write is enough to learn that the store is back.
      for (int left = Math.min(retryCount.get(), failing ? 1 : MAX_RETRIES); left > 0; left--) {
        batch.add(retries.remove());
        retryCount.decrementAndGet();
      }
    }
    if (!batch.isEmpty()) {
      List<CompletableFuture<Boolean>> answers =
          store.updateAll(batch.stream().map(Write::change).toList());
      for (int i = 0; i < batch.size(); i++) {
        follow(batch.get(i), answers.get(i));
      }
    }
    return retryCount.get() > 0;
  }

  private CompletableFuture<?> follow(Write write, CompletableFuture<Boolean> answer) {
    return answer.handle(
        (applied, failure) -> {
          failing = failure != null;
          if (failure == null) {
            if (!applied) {
              write.refused.run();
            }
            close(write);
          } else if (System.nanoTime() - write.giveUpAt < 0 && retryCount.get() < MAX_RETRIES) {
            retry(write);
          } else {
            LOG.log(Level.DEBUG, "Gave up writing the outcome of " + write.change.key(), failure);
            write.refused.run();
            close(write);
          }
          return write;
        });
  }

  private void retry(Write write) {
    retries.add(write);
    retryCount.incrementAndGet();
    ticker.wake();
  }

  private void close(Write write) {
    unwritten.remove(write.change.key(), write.change);
    open.decrementAndGet();
  }

  private record Write(Change change, long giveUpAt, Runnable refused) {}
}
