package dev.idempotent.internal.guard;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.idempotent.store.Entry;
import dev.idempotent.store.IdempotencyStore;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The life cycle of every guarded call: claim the key, run, then complete or release it. */
public final class Guard implements AutoCloseable {

  private final Ticker ticker = new Ticker();
  private final GuardListener listener;
  private final TimedStore store;
  private final Holds holds;
  private final Waiters waiters;
  private volatile @Nullable Ledger ledger;

  /** Creates a guard that gives up on each store operation after {@code storeTimeout}. */
  public Guard(IdempotencyStore store, Duration storeTimeout, List<GuardListener> listeners) {
    this.listener = new Listeners(listeners);
    this.store = new TimedStore(store, storeTimeout, ticker, listener);
    this.holds = new Holds(this.store, ticker, listener);
    this.waiters = new Waiters(this.store, ticker);
  }

  /** Takes a call through the life cycle on this thread, which an interrupt does not cut short. */
  public Answer run(Call call, Work work) {
    Admission admission = admit(call).join();
    if (!(admission instanceof Claim claim)) {
      return (Answer) admission;
    }
    Object result;
    try {
      result = work.run(claim);
    } catch (Throwable failure) {
      return claim.threw(failure).join();
    }
    return claim.returned(result).join();
  }

  /**
   * Decides, without blocking, whether a call may run. The future never fails. It may complete on a
   * store's or the timer's thread, where the application's code must not run.
   */
  public CompletableFuture<Admission> admit(Call call) {
    Answers answers = new Answers(call, listener.started(call));
    Entry uncommitted = call.transaction().enlisted(call.key());
    if (uncommitted != null) {
      return completedFuture(answers.duplicate(uncommitted, null));
    }
    return claim(call, answers, System.nanoTime() + call.operation().waitFor().toNanos());
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The nested future is composed.
  private CompletableFuture<Admission> claim(Call call, Answers answers, long waitUntil) {
    Holds.Hold hold = holds.prepare(call);
    return hold.claim()
        .<CompletableFuture<Admission>>handle(
            (holder, failure) -> {
              if (failure != null) {
                return completedFuture(
                    call.operation().proceedOnStoreFailure()
                        ? new Claim(call, null, answers)
                        : answers.storeUnavailable(failure));
              }
              if (holder.isEmpty()) {
                return completedFuture(new Claim(call, hold, answers));
              }
              if (!call.operation().isInProgress(holder.get())
                  || System.nanoTime() - waitUntil >= 0) {
                return completedFuture(answers.duplicate(holder.get(), null));
              }
              return waiters
                  .await(call.key(), holder.get(), waitUntil)
                  .thenCompose(
                      seen ->
                          seen.isEmpty()
                              ? claim(call, answers, waitUntil)
                              : completedFuture(answers.duplicate(seen.get(), null)));
            })
        .thenCompose(Function.identity());
  }

  /** Has {@link #find} and {@link #forget} cover the ledger too. */
  public void backWith(Ledger lasting) {
    ledger = lasting;
  }

  /** Returns what holds a key; fails if the store does not answer in time. */
  public CompletableFuture<Optional<Entry>> find(String key) {
    Ledger lasting = ledger;
    return store
        .find(key)
        .thenCompose(
            held ->
                held.isPresent() || lasting == null ? completedFuture(held) : lasting.find(key));
  }

  /** Drops a key, whoever holds it; fails if the store does not answer in time. */
  public CompletableFuture<Boolean> forget(String key) {
    holds.forget(key);
    Ledger lasting = ledger;
    // The ledger goes first, or a retry in between would copy its record back into the store.
    return (lasting == null ? completedFuture(false) : lasting.remove(key))
        .thenCompose(recorded -> store.remove(key).thenApply(held -> held || recorded));
  }

  /** Returns the bare store under its time-out: no renewals, no retries and no ledger. */
  public IdempotencyStore store() {
    return store;
  }

  /** Returns how many calls hold a claim now. */
  public int running() {
    return holds.running();
  }

  /**
   * Waits at most {@code grace} for running calls to end, then at most the store's time-out for
   * their outcomes to be written.
   *
   * @return whether nothing is left
   */
  public boolean drain(Duration grace) throws InterruptedException {
    return holds.drain(grace);
  }

  /** Stops renewals and retries. Later calls find the store unavailable. */
  @Override
  public void close() {
    ticker.close();
    store.close();
    waiters.close();
  }

  /** The guarded code. */
  @FunctionalInterface
  public interface Work {
    /** Does the work, and leaves settling the claim to the guard. */
    @Nullable Object run(Claim claim) throws Throwable;
  }
}
