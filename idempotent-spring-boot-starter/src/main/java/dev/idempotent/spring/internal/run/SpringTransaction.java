package dev.idempotent.spring.internal.run;

import dev.idempotent.internal.guard.CallerTransaction;
import dev.idempotent.store.Entry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Ties keys to the Spring transaction that is running on this thread, if there is one. */
public final class SpringTransaction implements CallerTransaction {

  /** Looks at whichever thread calls it. */
  public static final CallerTransaction CURRENT = new SpringTransaction();

  private SpringTransaction() {}

  @Override
  public boolean enlist(String key, Entry done, Function<Ending, CompletableFuture<?>> settle) {
    if (!isRunning()) {
      return false;
    }
    Enlistment enlistment = existing();
    if (enlistment == null) {
      enlistment = new Enlistment();
      TransactionSynchronizationManager.registerSynchronization(enlistment);
    }
    enlistment.add(new Enlisted(key, done, settle));
    return true;
  }

  @Override
  public @Nullable Entry enlisted(String key) {
    Enlistment enlistment = isRunning() ? existing() : null;
    return enlistment == null ? null : enlistment.byKey.get(key);
  }

  /** Releases a key that this transaction has enlisted, whatever becomes of the transaction. */
  static void withdraw(String key) {
    Enlistment enlistment = isRunning() ? existing() : null;
    if (enlistment != null && enlistment.byKey.remove(key) != null) {
      // Replaced, not removed, since savepoints are positions in this list.
      enlistment.inOrder.replaceAll(each -> each.key.equals(key) ? each.released() : each);
    }
  }

  private static boolean isRunning() {
    return TransactionSynchronizationManager.isActualTransactionActive()
        && TransactionSynchronizationManager.isSynchronizationActive();
  }

  private static @Nullable Enlistment existing() {
    for (TransactionSynchronization registered :
        TransactionSynchronizationManager.getSynchronizations()) {
      if (registered instanceof Enlistment enlistment) {
        return enlistment;
      }
    }
    return null;
  }

  private record Enlisted(String key, Entry done, Function<Ending, CompletableFuture<?>> settle) {
    Enlisted released() {
      CompletableFuture<?> release = settle.apply(Ending.ROLLED_BACK);
      return new Enlisted(key, done, ending -> release);
    }
  }

  /** All the keys of one transaction. */
  private static final class Enlistment implements TransactionSynchronization {
    final List<Enlisted> inOrder = new ArrayList<>();
    final Map<String, Entry> byKey = new HashMap<>();
    final IdentityHashMap<Object, Integer> sizeAtSavepoint = new IdentityHashMap<>();

    void add(Enlisted enlisted) {
      inOrder.add(enlisted);
      byKey.put(enlisted.key, enlisted.done);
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
          Math.min(sizeAtSavepoint.getOrDefault(savepoint, 0), inOrder.size()), Ending.ROLLED_BACK);
    }

    @Override
    public void afterCompletion(int status) {
      settleFrom(
          0,
          switch (status) {
            case STATUS_COMMITTED -> Ending.COMMITTED;
            case STATUS_ROLLED_BACK -> Ending.ROLLED_BACK;
            default -> Ending.UNKNOWN;
          });
    }

    private void settleFrom(int first, Ending ending) {
      List<Enlisted> ended = inOrder.subList(first, inOrder.size());
      CompletableFuture<?>[] writes =
          ended.stream()
              .map(each -> each.settle.apply(ending))
              .toArray(CompletableFuture<?>[]::new);
      ended.forEach(each -> byKey.remove(each.key));
      ended.clear();
      CompletableFuture.allOf(writes).join();
    }
  }
}
