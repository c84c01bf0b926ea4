package dev.idempotent.internal.guard;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.idempotent.store.Change;
import dev.idempotent.store.Entry;
import dev.idempotent.store.IdempotencyStore;
import dev.idempotent.store.State;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an operator can do to keys, in the store and in every {@link Ledger}. The ledgers are
 * changed first, or a retry in between would copy a record back into the store. Futures fail if an
 * answer does not come in time.
 */
public final class StoredKeys {
  private final IdempotencyStore untimed;
  private final TimedStore store;
  private final Set<Ledger> ledgers = new CopyOnWriteArraySet<>();

  StoredKeys(IdempotencyStore untimed, TimedStore store) {
    this.untimed = untimed;
    this.store = store;
  }

  void add(Ledger ledger) {
    ledgers.add(ledger);
  }

  CompletableFuture<Optional<Entry>> find(String key) {
    CompletableFuture<Optional<Entry>> found = store.find(key);
    for (Ledger ledger : ledgers) {
      found =
          found.thenCompose(held -> held.isPresent() ? completedFuture(held) : ledger.find(key));
    }
    return found;
  }

  CompletableFuture<Boolean> remove(String key) {
    return change(ledger -> ledger.remove(key), () -> store.remove(key));
  }

  /** Returns one page, for a bounded amount of work. */
  public CompletableFuture<Listing> list(
      Listing.Kind kind, String prefix, @Nullable String cursor) {
    List<Listing.Source> sources = new ArrayList<>();
    if (kind == Listing.Kind.OUTCOME_UNKNOWN) {
      sources.add(at -> inTime(untimed.findNotDone(prefix, at)).thenApply(Listing::unknownIn));
    }
    ledgers.stream()
        .sorted(Comparator.comparing(ledger -> ledger.getClass().getName()))
        .forEach(ledger -> sources.add(at -> ledger.list(kind, prefix, at)));
    return Listing.across(sources, cursor);
  }

  /**
   * Has retries answered as duplicates for at least {@code ttl}, and returns whether anything
   * changed. In the store, another holder than {@code seen} is left alone.
   */
  public CompletableFuture<Boolean> markDone(String key, Entry seen, Duration ttl) {
    return change(
        ledger -> ledger.markDone(key),
        () -> seen.state() == State.DONE ? completedFuture(false) : overwrite(key, seen, ttl));
  }

  /**
   * Drops the key's result, and its copies under former keys, and returns whether there was one.
   * The key stays spent. The copies go first, since only the result tells where they are.
   */
  public CompletableFuture<Boolean> erase(String key) {
    return store
        .find(key)
        .thenCompose(
            held -> {
              Receipt own = held.map(entry -> Receipt.parse(entry.result())).orElse(null);
              return any(
                  own == null
                      ? Stream.of()
                      : own.copies().stream().map(former -> eraseCopy(former, own)));
            })
        .thenCompose(copies -> eraseOne(key));
  }

  /** Another call may have taken a former key since. */
  private CompletableFuture<Boolean> eraseCopy(String former, Receipt own) {
    return find(former)
        .thenCompose(
            held ->
                held.map(entry -> Receipt.parse(entry.result()))
                        .filter(copy -> Arrays.equals(copy.body(), own.body()))
                        .isPresent()
                    ? eraseOne(former)
                    : completedFuture(false));
  }

  private CompletableFuture<Boolean> eraseOne(String key) {
    return change(
        ledger -> ledger.erase(key),
        () ->
            store
                .find(key)
                .thenCompose(
                    held ->
                        held.filter(entry -> Receipt.hasBody(entry.result()))
                            .map(entry -> overwrite(key, entry, Duration.ZERO))
                            .orElseGet(() -> completedFuture(false))));
  }

  private CompletableFuture<Boolean> overwrite(String key, Entry seen, Duration ttl) {
    byte[] receipt = Receipt.withoutBody(seen.result());
    return inTime(
        untimed.overwrite(seen.state(), Change.complete(key, seen.owner(), ttl, receipt)));
  }

  /** The ledgers are called on this thread, so that they can join its transaction. */
  private CompletableFuture<Boolean> change(
      Function<Ledger, CompletableFuture<Boolean>> inLedger,
      Supplier<CompletableFuture<Boolean>> inStore) {
    return any(ledgers.stream().map(inLedger))
        .thenCompose(recorded -> inStore.get().thenApply(held -> held || recorded));
  }

  /** Waits for all the answers, and tells whether one is true. */
  public static CompletableFuture<Boolean> any(Stream<CompletableFuture<Boolean>> answers) {
    return answers.reduce(
        completedFuture(false), (one, other) -> one.thenCombine(other, Boolean::logicalOr));
  }

  /** Waits for all the answers, and returns the first that is present. */
  public static <T> CompletableFuture<Optional<T>> first(
      Stream<CompletableFuture<Optional<T>>> answers) {
    return answers.reduce(
        completedFuture(Optional.empty()),
        (one, other) -> one.thenCombine(other, (a, b) -> a.or(() -> b)));
  }

  /**
   * Bypasses {@link TimedStore}, so that an operator's mistake is not counted as the store's
   * failure.
   */
  private <T> CompletableFuture<T> inTime(CompletableFuture<T> answer) {
    return answer.copy().orTimeout(store.timeout().toMillis(), TimeUnit.MILLISECONDS);
  }
}
