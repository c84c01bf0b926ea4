package dev.idempotent.internal.guard;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.idempotent.store.Entry;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Takes a call's {@link FormerKey}s, one after the other, once it holds its own. */
final class FormerHolds {

  private final Call call;
  private final Holds holds;
  private final TimedStore store;
  private final Map<Holds.Hold, FormerKey> held = new ConcurrentHashMap<>();
  private volatile boolean failed;

  FormerHolds(Call call, Holds holds, TimedStore store) {
    this.call = call;
    this.holds = holds;
    this.store = store;
  }

  /** A former key, and the earlier call that was found under it. */
  record Taken(FormerKey former, Entry holder) {}

  /** Ends empty if the call may run. */
  CompletableFuture<Optional<Taken>> claim() {
    CompletableFuture<Optional<Taken>> found = completedFuture(Optional.empty());
    for (FormerKey former : call.otherKeys()) {
      found =
          found.thenCompose(taken -> taken.isPresent() ? completedFuture(taken) : claim(former));
    }
    return found.whenComplete((taken, failure) -> failed = failure != null);
  }

  /** Returns whether the store failed before all the keys had been looked at. */
  boolean failed() {
    return failed;
  }

  private CompletableFuture<Optional<Taken>> claim(FormerKey former) {
    CompletableFuture<Optional<Entry>> found;
    if (former.kind() == FormerKey.Kind.UNWRITTEN) {
      found = store.find(former.key());
    } else {
      Holds.Hold hold = holds.prepare(call.under(former), true);
      found =
          hold.claim()
              .thenApply(
                  holder -> {
                    if (holder.isEmpty()) {
                      held.put(hold, former);
                    }
                    return holder;
                  });
    }
    return found.thenApply(
        holder -> holder.flatMap(former::meaningOf).map(entry -> new Taken(former, entry)));
  }

  /** Returns the receipt for the call's own key, which says where its copies are. */
  byte[] namedIn(byte[] receipt) {
    Receipt own = held.isEmpty() ? null : Receipt.parse(receipt);
    List<String> copies = held.values().stream().map(FormerKey::key).toList();
    return own == null
        ? receipt
        : new Receipt(own.caller(), own.request(), copies, own.body()).toBytes();
  }

  /** Gives each key that is held the call's fate, with a receipt that an old instance accepts. */
  CompletableFuture<?> end(Fate fate, byte[] receipt) {
    Receipt own = Receipt.parse(receipt);
    return CompletableFuture.allOf(
        held.entrySet().stream()
            .map(
                each ->
                    each.getKey()
                        .end(fate, own == null ? receipt : own.issuedTo(each.getValue()).toBytes()))
            .toArray(CompletableFuture<?>[]::new));
  }
}
