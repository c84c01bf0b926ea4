package dev.idempotent.internal.guard;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.idempotent.store.Entry;
import dev.idempotent.store.IdempotencyStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * The life cycle of every guarded call: {@link #admit} claims its key, the work runs, and {@link
 * Claim#end} gives the key its {@link Fate}. No method blocks but {@link #drain}.
 */
public final class Guard implements AutoCloseable {

  /** How many duplicates may wait at once, where that takes no request threads. */
  public static final int MAX_WAITERS = 10_000;

  private static final Duration WARM_UP = Duration.ofSeconds(5);

  private final Ticker ticker;
  private final Listeners listeners;
  private final TimedStore store;
  private final Holds holds;
  private final Waiters waiters;
  private final StoredKeys keys;

  /** Creates a guard with the most waiters that any application gets by default. */
  public Guard(
      IdempotencyStore store, Duration storeTimeout, List<GuardListener> listeners, Time time) {
    this(store, storeTimeout, MAX_WAITERS, listeners, time);
  }

  /** Creates a guard that gives up on each store operation after {@code storeTimeout}. */
  public Guard(
      IdempotencyStore store,
      Duration storeTimeout,
      int maxWaiters,
      List<GuardListener> listeners,
      Time time) {
    this.ticker = new Ticker(time);
    this.listeners = new Listeners(listeners, ticker, time);
    this.store = new TimedStore(store, storeTimeout, ticker, this.listeners);
    this.holds = new Holds(this.store, ticker, this.listeners);
    this.waiters = new Waiters(this.store, ticker, maxWaiters);
    this.keys = new StoredKeys(store, this.store);
  }

  /**
   * Decides, without blocking, whether a call may run. The future never fails. It may complete on a
   * store's or the timer's thread, where the application's code must not run.
   */
  public CompletableFuture<Admission> admit(Call call) {
    Answers answers = new Answers(call, listeners);
    byte[] uncommitted = call.transaction().enlisted(call.key());
    if (uncommitted != null) {
      return completedFuture(answers.duplicate(Claim.done(uncommitted), null));
    }
    Holds.Hold hold = holds.prepare(call, false);
    return decide(
        call, hold, hold.claim(), answers, ticker.now() + call.operation().waitFor().toNanos());
  }

  /**
   * Like {@link #admit} for calls of one operation, in one round trip. Where a key stands twice and
   * its first call may run, that one stands for both, and the other is answered as already done.
   */
  public CompletableFuture<List<Admission>> admitAll(List<Call> calls) {
    List<Answers> answers = calls.stream().map(call -> new Answers(call, listeners)).toList();
    SortedMap<String, Call> wanted = new TreeMap<>();
    for (Call call : calls) {
      if (call.transaction().enlisted(call.key()) == null) {
        wanted.putIfAbsent(call.key(), call);
      }
    }
    return new BatchClaim(holds, waiters, ticker)
        .claim(wanted)
        .thenCompose(attempts -> decideAll(calls, answers, attempts));
  }

  private CompletableFuture<List<Admission>> decideAll(
      List<Call> calls, List<Answers> answers, Map<String, Holds.Attempt> attempts) {
    long now = ticker.now();
    Set<String> seen = new HashSet<>();
    List<CompletableFuture<Admission>> all = new ArrayList<>(calls.size());
    for (int i = 0; i < calls.size(); i++) {
      Call call = calls.get(i);
      Holds.Attempt attempt = attempts.get(call.key());
      all.add(
          attempt == null || (!seen.add(call.key()) && letsRun(attempt, call))
              ? completedFuture(answers.get(i).duplicate(Claim.done(Receipt.NONE), null))
              : decide(call, attempt.hold(), attempt.holder(), answers.get(i), now));
    }
    return CompletableFuture.allOf(all.toArray(CompletableFuture<?>[]::new))
        .thenApply(decided -> all.stream().map(CompletableFuture::join).toList());
  }

  private boolean letsRun(Holds.Attempt ended, Call call) {
    return ended.holder().isCompletedExceptionally()
        ? call.operation().proceedOnStoreFailure() && holds.knownHere(call.key()) == null
        : ended.holder().join().isEmpty();
  }

  /** If the store fails now, the call is still a duplicate of the holder that it has seen. */
  private CompletableFuture<Admission> claimAgain(
      Call call, Answers answers, Entry seen, long waitUntil) {
    Holds.Hold hold = holds.prepare(call, false);
    return decide(
        call, hold, hold.claim().exceptionally(failure -> Optional.of(seen)), answers, waitUntil);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The nested future is composed.
  private CompletableFuture<Admission> decide(
      Call call,
      Holds.Hold hold,
      CompletableFuture<Optional<Entry>> claimed,
      Answers answers,
      long waitUntil) {
    return claimed
        .<CompletableFuture<Admission>>handle(
            (holder, failure) -> {
              if (failure != null) {
                return completedFuture(withoutStore(call, answers, failure));
              }
              if (holder.isPresent()) {
                return duplicate(call, answers, call.key(), holder.get(), waitUntil);
              }
              return call.formerKeys().isEmpty()
                  ? completedFuture(new Claim(call, hold, null, answers))
                  : claimFormerKeys(call, hold, answers, waitUntil);
            })
        .thenCompose(Function.identity());
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The nested future is composed.
  private CompletableFuture<Admission> claimFormerKeys(
      Call call, Holds.Hold own, Answers answers, long waitUntil) {
    FormerHolds formers = new FormerHolds(call, holds, store);
    return formers
        .claim()
        .<CompletableFuture<Admission>>handle(
            (taken, failure) -> {
              if (failure == null ? taken.isEmpty() : call.operation().proceedOnStoreFailure()) {
                return completedFuture(new Claim(call, own, formers, answers));
              }
              CompletableFuture<?> freed =
                  CompletableFuture.allOf(
                      own.end(Fate.FREE, Receipt.NONE), formers.end(Fate.FREE, Receipt.NONE));
              if (failure != null) {
                return completedFuture(answers.storeUnavailable(failure));
              }
              FormerKey former = taken.get().former();
              return freed.thenCompose(
                  done ->
                      duplicate(
                          call,
                          answers.foundUnder(former),
                          former.key(),
                          taken.get().holder(),
                          waitUntil));
            })
        .thenCompose(Function.identity());
  }

  private Admission withoutStore(Call call, Answers answers, Throwable failure) {
    if (!call.operation().proceedOnStoreFailure()) {
      return answers.storeUnavailable(failure);
    }
    Entry holder = holds.knownHere(call.key());
    return holder == null ? new Claim(call, null, null, answers) : answers.duplicate(holder, null);
  }

  /** Answers a call that has found a holder, after waiting for that if it may. */
  private CompletableFuture<Admission> duplicate(
      Call call, Answers answers, String key, Entry holder, long waitUntil) {
    if (!call.operation().isInProgress(holder)
        || ticker.now() - waitUntil >= 0
        || waiters.isFull()) {
      return completedFuture(answers.duplicate(holder, null));
    }
    // What became of a former key's holder is judged by claiming again.
    return waiters
        .await(key, holder, waitUntil)
        .thenCompose(
            seen ->
                seen.isEmpty() || !key.equals(call.key())
                    ? claimAgain(call, answers.foundUnder(null), seen.orElse(holder), waitUntil)
                    : completedFuture(answers.duplicate(seen.get(), null)));
  }

  /** Has {@link #find}, {@link #forget} and {@link #keys} cover one more ledger. */
  public void backWith(Ledger lasting) {
    keys.add(lasting);
  }

  /** Returns what else an operator can do to keys. */
  public StoredKeys keys() {
    return keys;
  }

  /** Reads a key, so that the first call finds the store connected. */
  public CompletableFuture<?> connect(String key) {
    return store.warmUp(key, ticker.now() + WARM_UP.toNanos());
  }

  /** Returns what holds a key; fails if the store does not answer in time. */
  public CompletableFuture<Optional<Entry>> find(String key) {
    return keys.find(key);
  }

  /** Drops a key, whoever holds it; fails if the store does not answer in time. */
  public CompletableFuture<Boolean> forget(String key) {
    holds.forget(key);
    return keys.remove(key);
  }

  /** Returns the bare store under its time-out: no renewals, no retries and no ledger. */
  public IdempotencyStore store() {
    return store;
  }

  /** Returns false while the store fails one operation after the other, or is overloaded. */
  public boolean isStoreAvailable() {
    return store.isAvailable();
  }

  /** Returns how many duplicates wait for a running call now. */
  public int waiting() {
    return waiters.count();
  }

  /** Returns how many calls hold a claim now. */
  public int running() {
    return holds.running();
  }

  /**
   * Waits at most {@code grace} for running calls to end, then at most the store's time-out for
   * their outcomes to be written, and as long again for the listeners to hear of them.
   *
   * @return whether nothing is left
   */
  public boolean drain(Duration grace) throws InterruptedException {
    boolean ended = ticker.await(() -> holds.running() == 0, grace);
    boolean written = ticker.await(holds::isSettled, store.timeout());
    return ticker.await(listeners::isIdle, store.timeout()) && ended && written;
  }

  /** Stops renewals and retries. Later calls find the store unavailable. */
  @Override
  public void close() {
    ticker.close();
    store.close();
    waiters.close();
  }
}
