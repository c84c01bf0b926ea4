package dev.idempotent.spring.internal.tx;

import dev.idempotent.internal.guard.Fact;
import dev.idempotent.internal.guard.JointWrite;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * The keys that wait for the end of one blocking transaction. Spring calls it on that transaction's
 * thread, which then waits until they are settled.
 */
final class EnlistedKeys implements TransactionSynchronization {

  private final List<Enlisted> inOrder = new ArrayList<>();
  private final List<Consumer<Fact>> watchers = new ArrayList<>();
  private final Map<String, byte @Nullable []> byKey = new HashMap<>();
  private final IdentityHashMap<Object, Integer> sizeAtSavepoint = new IdentityHashMap<>();
  private boolean failureWillBeExplained;

  /** Returns those of this thread's transaction, if it has any. */
  static Optional<EnlistedKeys> find() {
    return ThreadTransaction.isRunning()
        ? TransactionSynchronizationManager.getSynchronizations().stream()
            .filter(EnlistedKeys.class::isInstance)
            .map(EnlistedKeys.class::cast)
            .findFirst()
        : Optional.empty();
  }

  static EnlistedKeys ofThisTransaction() {
    EnlistedKeys keys = find().orElse(null);
    if (keys == null) {
      keys = new EnlistedKeys();
      TransactionSynchronizationManager.registerSynchronization(keys);
    }
    return keys;
  }

  /** Without a receipt, the key is still running as far as this transaction knows. */
  void add(String key, byte @Nullable [] receipt, Function<Fact, CompletableFuture<?>> settle) {
    inOrder.add(new Enlisted(key, settle));
    byKey.put(key, receipt);
  }

  /** Calls the action with the way the transaction ended, before any key is settled. */
  void onEnd(Consumer<Fact> action) {
    watchers.add(action);
  }

  byte @Nullable [] get(String key) {
    return byKey.get(key);
  }

  boolean hasAny() {
    return !byKey.isEmpty();
  }

  void withdraw(String key) {
    if (byKey.remove(key) != null) {
      // Replaced, not removed, since savepoints are positions in this list.
      inOrder.replaceAll(each -> each.key.equals(key) ? each.released() : each);
    }
  }

  /** Says that {@link CommitListener} will call {@link #settle} if the commit fails. */
  void awaitExplanation() {
    failureWillBeExplained = true;
  }

  void settle(Fact end) {
    watchers.forEach(watcher -> watcher.accept(end));
    settleFrom(0, end);
  }

  /** Keys settle before the application's own callbacks, which may retry or tell a client. */
  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }

  @Override
  public void savepoint(Object savepoint) {
    sizeAtSavepoint.put(savepoint, inOrder.size());
  }

  @Override
  public void savepointRollback(Object savepoint) {
    // A savepoint that we never saw is older than every key.
    settleFrom(
        Math.min(sizeAtSavepoint.getOrDefault(savepoint, 0), inOrder.size()),
        Fact.CALLER_ROLLED_BACK);
  }

  @Override
  public void afterCompletion(int status) {
    if (status == STATUS_COMMITTED || !failureWillBeExplained) {
      settle(TransactionEnd.of(status));
    }
  }

  private void settleFrom(int first, Fact end) {
    List<Enlisted> ended = inOrder.subList(first, inOrder.size());
    Supplier<CompletableFuture<?>[]> endings =
        () ->
            ended.stream().map(each -> each.settle.apply(end)).toArray(CompletableFuture<?>[]::new);
    // A single key is better off in the next batch of all threads' keys.
    CompletableFuture<?>[] writes = ended.size() > 1 ? JointWrite.of(endings) : endings.get();
    ended.forEach(each -> byKey.remove(each.key));
    ended.clear();
    CompletableFuture.allOf(writes).join();
  }

  private record Enlisted(String key, Function<Fact, CompletableFuture<?>> settle) {
    Enlisted released() {
      CompletableFuture<?> release = settle.apply(Fact.CALLER_ROLLED_BACK);
      return new Enlisted(key, end -> release);
    }
  }
}
