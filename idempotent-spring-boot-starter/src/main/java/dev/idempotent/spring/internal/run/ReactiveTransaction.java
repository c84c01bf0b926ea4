package dev.idempotent.spring.internal.run;

import dev.idempotent.internal.guard.CallerTransaction;
import dev.idempotent.store.Entry;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.transaction.NoTransactionException;
import org.springframework.transaction.reactive.TransactionSynchronization;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import reactor.core.publisher.Mono;

/** All the keys of one reactive transaction. */
final class ReactiveTransaction implements CallerTransaction, TransactionSynchronization, Ordered {

  private final Map<String, Entry> enlisted = new ConcurrentHashMap<>();
  private final Queue<CompletableFuture<?>> writes = new ConcurrentLinkedQueue<>();
  private final CompletableFuture<Ending> ending = new CompletableFuture<>();

  private ReactiveTransaction() {}

  /** Returns the subscriber's transaction, or {@link CallerTransaction#NONE}. */
  static Mono<CallerTransaction> current() {
    return TransactionSynchronizationManager.forCurrentTransaction()
        .onErrorComplete(NoTransactionException.class)
        .filter(manager -> manager.isActualTransactionActive() && manager.isSynchronizationActive())
        .map(ReactiveTransaction::registeredWith)
        .defaultIfEmpty(NONE);
  }

  private static CallerTransaction registeredWith(TransactionSynchronizationManager manager) {
    // Calls in one flatMap can subscribe at once, and the manager is not made for that.
    synchronized (ReactiveTransaction.class) {
      for (TransactionSynchronization registered : manager.getSynchronizations()) {
        if (registered instanceof ReactiveTransaction ours) {
          return ours;
        }
      }
      ReactiveTransaction ours = new ReactiveTransaction();
      manager.registerSynchronization(ours);
      return ours;
    }
  }

  @Override
  public boolean enlist(String key, Entry done, Function<Ending, CompletableFuture<?>> settle) {
    if (ending.isDone()) {
      return false;
    }
    enlisted.put(key, done);
    writes.add(ending.thenCompose(settle::apply));
    return true;
  }

  @Override
  public @Nullable Entry enlisted(String key) {
    return ending.isDone() ? null : enlisted.get(key);
  }

  /** Keys settle before the application's own callbacks, which may retry or tell a client. */
  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }

  @Override
  public Mono<Void> afterCompletion(int status) {
    return Mono.fromFuture(() -> end(status), true).publishOn(Admissions.SCHEDULER);
  }

  private CompletableFuture<Void> end(int status) {
    ending.complete(
        switch (status) {
          case STATUS_COMMITTED -> Ending.COMMITTED;
          case STATUS_ROLLED_BACK -> Ending.ROLLED_BACK;
          default -> Ending.UNKNOWN;
        });
    return CompletableFuture.allOf(writes.toArray(CompletableFuture<?>[]::new));
  }
}
