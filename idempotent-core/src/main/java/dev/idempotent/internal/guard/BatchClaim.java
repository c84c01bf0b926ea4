package dev.idempotent.internal.guard;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.idempotent.store.Entry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;

/**
 * Claims the keys of a batch in one round trip, and again if it may wait for one that is running.
 * While it waits for a key it holds only keys that sort before that one, so two batches never wait
 * for each other.
 */
final class BatchClaim {
  private final Holds holds;
  private final Waiters waiters;
  private final Ticker ticker;
  // One round follows another, so no two threads use this at once.
  private final Map<String, Holds.Attempt> attempts = new HashMap<>();

  BatchClaim(Holds holds, Waiters waiters, Ticker ticker) {
    this.holds = holds;
    this.waiters = waiters;
    this.ticker = ticker;
  }

  /** Gives the last attempt at each key, once all have been answered or have failed. */
  CompletableFuture<Map<String, Holds.Attempt>> claim(SortedMap<String, Call> byKey) {
    List<Call> calls = List.copyOf(byKey.values());
    return calls.isEmpty()
        ? completedFuture(attempts)
        : round(calls, ticker.now() + calls.get(0).operation().waitFor().toNanos());
  }

  private CompletableFuture<Map<String, Holds.Attempt>> round(List<Call> calls, long waitUntil) {
    List<Holds.Attempt> sent = holds.claimAll(calls);
    CompletableFuture<?>[] answers = new CompletableFuture<?>[sent.size()];
    CompletableFuture<?>[] judged = new CompletableFuture<?>[sent.size()];
    for (int i = 0; i < answers.length; i++) {
      judged[i] = attempts.merge(calls.get(i).key(), sent.get(i), BatchClaim::remembering).holder();
      answers[i] = sent.get(i).holder();
    }
    return CompletableFuture.allOf(
            CompletableFuture.allOf(answers), CompletableFuture.allOf(judged))
        // A store that has failed for some key is not asked again.
        .handle(
            (all, failure) -> failure == null && ticker.now() - waitUntil < 0 && !waiters.isFull())
        .thenCompose(
            mayWait ->
                mayWait ? awaitFirstRunning(calls, sent, waitUntil) : completedFuture(attempts));
  }

  /** If the store fails now, a key that was found taken is still a duplicate's. */
  private static Holds.Attempt remembering(Holds.Attempt earlier, Holds.Attempt later) {
    return earlier.holder().join().isEmpty()
        ? later
        : new Holds.Attempt(
            later.hold(), later.holder().exceptionallyCompose(failure -> earlier.holder()));
  }

  private CompletableFuture<Map<String, Holds.Attempt>> awaitFirstRunning(
      List<Call> calls, List<Holds.Attempt> sent, long waitUntil) {
    Entry running = null;
    List<Call> again = new ArrayList<>();
    List<Holds.Hold> givenUp = new ArrayList<>();
    for (int i = 0; i < calls.size(); i++) {
      Entry holder = sent.get(i).holder().join().orElse(null);
      if (holder != null && calls.get(i).operation().isInProgress(holder)) {
        running = running == null ? holder : running;
        again.add(calls.get(i));
      } else if (holder == null && running != null) {
        givenUp.add(sent.get(i).hold());
        again.add(calls.get(i));
      }
    }
    if (running == null) {
      return completedFuture(attempts);
    }
    Entry first = running;
    return CompletableFuture.allOf(
            JointWrite.of(
                () ->
                    givenUp.stream()
                        .map(hold -> hold.end(Fate.FREE, Receipt.NONE))
                        .toArray(CompletableFuture<?>[]::new)))
        .thenCompose(freed -> waiters.await(again.get(0).key(), first, waitUntil))
        .thenCompose(seen -> round(again, waitUntil));
  }
}
