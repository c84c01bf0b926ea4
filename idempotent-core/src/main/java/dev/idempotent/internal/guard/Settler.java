package dev.idempotent.internal.guard;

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
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Writes how calls ended: at once or in the next batch, and again until the store confirms it. */
@SuppressWarnings("FutureReturnValueIgnored") // The callbacks handle failure themselves.
final class Settler {

  private static final System.Logger LOG = System.getLogger(Settler.class.getName());

  /** Under load, a whole tick's completions at once would hold up every claim behind them. */
  private static final int FULL_BATCH = 64;

  private static final int MAX_UNWRITTEN = 10_000;
  private static final int MAX_RETRIES = 100_000;
  private static final long MAX_RETRY_BYTES = 64L << 20;
  private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  /** A frozen store applies a claim whenever it wakes, however short the claim's own life. */
  private static final Duration TAKE_BACK_FOR = Duration.ofHours(1);

  private final Map<String, Write> unwritten = new ConcurrentHashMap<>();
  private final Queue<Write> nextBatch = new ConcurrentLinkedQueue<>();
  private final Queue<Write> retries = new ConcurrentLinkedQueue<>();
  private final Queue<Restoring> restoring = new ConcurrentLinkedQueue<>();
  private final AtomicInteger retryCount = new AtomicInteger();
  private final AtomicLong retryBytes = new AtomicLong();
  private final AtomicInteger batched = new AtomicInteger();
  private final AtomicInteger open = new AtomicInteger();
  private final TimedStore store;
  private final Ticker ticker;
  private volatile boolean failing;
  private long retryAt;

  Settler(TimedStore store, Ticker ticker) {
    this.store = store;
    this.ticker = ticker;
    this.retryAt = ticker.now();
    ticker.add(this::flush);
  }

  /**
   * Writes an outcome. {@code lost} runs, perhaps more than once, if the claim turns out to be gone
   * or may have outlived its {@code hold}. Such a key is taken again if it is {@code restorable}.
   * The future ends when the caller may go on.
   */
  CompletableFuture<?> settle(
      Change change, Duration hold, Urgency urgency, BooleanSupplier restorable, Runnable lost) {
    Write write = open(change, hold, restorable, lost);
    unwritten.put(change.key(), write);
    // Callers that outrun the batches do their own writing, which slows them to the store's pace.
    boolean waits = urgency == Urgency.AWAITED || unwritten.size() > MAX_UNWRITTEN;
    CompletableFuture<?> joint = JointWrite.add(this, write);
    if (joint != null) {
      return waits ? joint : completedFuture(null);
    }
    if (waits || urgency == Urgency.AT_ONCE) {
      CompletableFuture<?> tried = follow(write, store.update(change));
      return waits ? tried : completedFuture(null);
    }
    nextBatch.add(write);
    if (batched.incrementAndGet() % FULL_BATCH == 0) {
      send(takeBatch());
    } else {
      ticker.wake();
    }
    return completedFuture(null);
  }

  /** Releases a claim that may have landed although its call did not get it. */
  void takeBack(String key, long owner) {
    retryStray(Change.release(key, owner), TAKE_BACK_FOR);
  }

  /** Ends a claim that may have landed after it was given up. */
  private void retryStray(Change change, Duration hold) {
    // An outage makes one of these for each call; they must not crowd out real outcomes.
    if (retryCount.get() < MAX_RETRIES / 2) {
      retry(open(change, hold, () -> false, () -> {}));
    }
  }

  /** Returns how the key's last call here ended, if the store has not confirmed that yet. */
  @Nullable Change unwritten(String key) {
    Write write = unwritten.get(key);
    return write == null ? null : write.change;
  }

  /** Says that the key is being dropped on purpose: that is no loss, and must not be undone. */
  void forget(String key) {
    Write write = unwritten.get(key);
    if (write != null) {
      write.forgotten = true;
    }
  }

  boolean isEmpty() {
    return open.get() == 0;
  }

  private Write open(Change change, Duration hold, BooleanSupplier restorable, Runnable lost) {
    open.incrementAndGet();
    return new Write(change, hold, ticker.now(), restorable, lost);
  }

  private List<Write> takeBatch() {
    List<Write> batch = new ArrayList<>();
    for (Write write = nextBatch.poll(); write != null; write = nextBatch.poll()) {
      batch.add(write);
    }
    return batch;
  }

  private boolean flush(long now) {
    List<Write> batch = takeBatch();
    if (now - retryAt >= 0) {
      retryAt = now + RETRY_NANOS;
      // One write is enough to learn that the store is back.
      for (int left = Math.min(retryCount.get(), failing ? 1 : MAX_RETRIES); left > 0; left--) {
        Write write = retries.remove();
        batch.add(write);
        retryBytes.addAndGet(-write.change.result().length);
        retryCount.decrementAndGet();
      }
    }
    send(batch);
    restoring.removeIf(each -> each.endIfDue(now));
    return retryCount.get() > 0 || !restoring.isEmpty();
  }

  /** The future ends with the first attempt at each. */
  CompletableFuture<?> send(List<Write> batch) {
    CompletableFuture<?>[] tried = new CompletableFuture<?>[batch.size()];
    if (!batch.isEmpty()) {
      List<CompletableFuture<Boolean>> answers =
          store.updateAll(batch.stream().map(write -> write.change).toList());
      for (int i = 0; i < batch.size(); i++) {
        tried[i] = follow(batch.get(i), answers.get(i));
      }
    }
    return CompletableFuture.allOf(tried);
  }

  private CompletableFuture<?> follow(Write write, CompletableFuture<Boolean> answer) {
    return answer
        .handle(
            (applied, failure) ->
                failure == null && !applied
                    ? restore(write)
                    : completedFuture(conclude(write, failure)))
        .thenCompose(Function.identity());
  }

  private Write conclude(Write write, @Nullable Throwable failure) {
    failing = failure != null;
    long age = ticker.now() - write.since;
    boolean again = failure != null && age < write.patience() && retryCount.get() < MAX_RETRIES;
    if (failure != null && (!again || age >= write.hold.toNanos())) {
      write.reportLost();
    }
    if (again) {
      retry(write);
      return write;
    }
    if (failure != null) {
      LOG.log(Level.DEBUG, "Gave up writing the outcome of " + write.change.key(), failure);
    }
    close(write);
    return write;
  }

  /**
   * The claim is gone. If nobody else has the key, the outcome still keeps a retry from running.
   */
  private CompletableFuture<Write> restore(Write write) {
    Change change = write.change;
    write.reportLost();
    if (change.state() == null || write.forgotten || !write.restorable.getAsBoolean()) {
      return completedFuture(conclude(write, null));
    }
    CompletableFuture<Write> tried =
        store
            .claimUnrefused(
                change.key(), change.owner(), write.hold, () -> retryStray(change, write.hold))
            .thenCompose(holder -> holder.isEmpty() ? store.update(change) : completedFuture(false))
            .handle((applied, failure) -> conclude(write, failure))
            .copy();
    restoring.add(new Restoring(write, write.since + store.patience(), tried));
    ticker.wake();
    return tried;
  }

  private void retry(Write write) {
    Change change = write.change;
    if (retryBytes.get() + change.result().length > MAX_RETRY_BYTES) {
      // That the key is done matters more than its result.
      write.change =
          new Change(change.key(), change.owner(), change.state(), change.ttl(), new byte[0]);
    }
    retryBytes.addAndGet(write.change.result().length);
    retries.add(write);
    retryCount.incrementAndGet();
    ticker.wake();
  }

  private void close(Write write) {
    unwritten.remove(write.change.key(), write);
    open.decrementAndGet();
  }

  /** When an outcome is sent, and whether its caller waits for the first attempt. */
  enum Urgency {
    NEXT_BATCH,
    AT_ONCE,
    AWAITED
  }

  /** A restore takes two more commands, and its caller waits no longer than it would for one. */
  private record Restoring(Write write, long deadline, CompletableFuture<Write> tried) {
    boolean endIfDue(long now) {
      return tried.isDone() || (now - deadline >= 0 && tried.complete(write));
    }
  }

  static final class Write {
    final Duration hold;
    final long since;
    private final BooleanSupplier restorable;
    private final Runnable lost;
    volatile Change change;
    volatile boolean forgotten;

    Write(Change change, Duration hold, long since, BooleanSupplier restorable, Runnable lost) {
      this.restorable = restorable;
      this.change = change;
      this.hold = hold;
      this.since = since;
      this.lost = lost;
    }

    /** A release is needless once the claim has expired, and an outcome once it would have. */
    long patience() {
      return Math.max(hold.toNanos(), change.ttl().toNanos());
    }

    /** A release that was sent twice finds no key either, so that proves no loss. */
    void reportLost() {
      if (!forgotten && change.state() != null) {
        lost.run();
      }
    }
  }
}
