package dev.idempotent.spring.internal.tx;

import dev.idempotent.internal.guard.Fact;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.transaction.NoTransactionException;
import org.springframework.transaction.reactive.TransactionSynchronization;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The keys that wait for the end of one reactive transaction. */
public final class ReactiveTransaction extends TransactionEnd
    implements TransactionSynchronization, Ordered {
  private final Map<String, byte[]> enlisted = new ConcurrentHashMap<>();

  private ReactiveTransaction() {}

  /** Returns the subscriber's transaction, if it has one. */
  public static Mono<ReactiveTransaction> current() {
    return TransactionSynchronizationManager.forCurrentTransaction()
        .onErrorComplete(NoTransactionException.class)
        .filter(manager -> manager.isActualTransactionActive() && manager.isSynchronizationActive())
        .map(ReactiveTransaction::registeredWith);
  }

  // Calls in one flatMap can subscribe at once, and the manager is not thread-safe.
  private static synchronized ReactiveTransaction registeredWith(
      TransactionSynchronizationManager manager) {
    for (TransactionSynchronization registered : manager.getSynchronizations()) {
      if (registered instanceof ReactiveTransaction ours) {
        return ours;
      }
    }
    ReactiveTransaction ours = new ReactiveTransaction();
    manager.registerSynchronization(ours);
    return ours;
  }

  /** Says that a method's publisher has completed in this transaction. */
  public void publisherCompleted(TransactionWatch watch) {
    tell(watch, end -> watch.ownEnded(end, true));
  }

  /** Says that it has failed. Advice further out may swallow that, and complete. */
  public void publisherFailed(TransactionWatch watch) {
    tell(watch, watch::endedWithoutSuccess);
  }

  private void tell(TransactionWatch watch, Consumer<Fact> action) {
    // A transaction that began outside the guard is followed through enlist.
    if (!watch.follows(this)) {
      onEnd(
          end -> {
            action.accept(end);
            return CompletableFuture.completedFuture(end);
          });
    }
  }

  @Override
  public boolean enlist(String key, byte[] receipt, Function<Fact, CompletableFuture<?>> settle) {
    enlisted.put(key, receipt);
    return super.enlist(key, receipt, settle);
  }

  @Override
  public byte @Nullable [] enlisted(String key) {
    return hasEnded() ? null : enlisted.get(key);
  }

  /** Keys settle before the application's own callbacks, which may retry or tell a client. */
  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }

  /** If another callback fails after the commit, Spring never calls afterCompletion. */
  @Override
  public Mono<Void> afterCommit() {
    return afterCompletion(STATUS_COMMITTED);
  }

  /** Leaves the store's thread. The plain boundedElastic scheduler would interrupt on a cancel. */
  @Override
  public Mono<Void> afterCompletion(int status) {
    return Mono.defer(
        () ->
            hasEnded()
                ? Mono.empty()
                : Mono.fromFuture(settle(TransactionEnd.of(status)), true)
                    .publishOn(
                        Schedulers.fromExecutor(
                            task -> Schedulers.boundedElastic().schedule(task))));
  }
}
