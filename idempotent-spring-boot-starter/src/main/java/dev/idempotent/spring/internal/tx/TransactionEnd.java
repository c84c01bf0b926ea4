package dev.idempotent.spring.internal.tx;

import dev.idempotent.internal.guard.CallerTransaction;
import dev.idempotent.internal.guard.Fact;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import org.springframework.transaction.support.TransactionSynchronization;

/**
 * A transaction's end, for work that may finish before or after it and on any thread. A key settles
 * when the later of the two has come.
 */
class TransactionEnd implements CallerTransaction {
  private final CompletableFuture<Fact> end = new CompletableFuture<>();
  private final Queue<CompletableFuture<?>> writes = new ConcurrentLinkedQueue<>();

  /** Translates a completion status. Spring's blocking and reactive ones have the same numbers. */
  static Fact of(int status) {
    return switch (status) {
      case TransactionSynchronization.STATUS_COMMITTED -> Fact.COMMITTED;
      case TransactionSynchronization.STATUS_ROLLED_BACK -> Fact.CALLER_ROLLED_BACK;
      default -> Fact.IN_DOUBT;
    };
  }

  @Override
  public boolean enlist(String key, byte[] receipt, Function<Fact, CompletableFuture<?>> settle) {
    if (end.getNow(Fact.IN_DOUBT) == Fact.COMMITTED) {
      return false;
    }
    onEnd(settle);
    return true;
  }

  final void onEnd(Function<Fact, CompletableFuture<?>> action) {
    writes.add(end.thenCompose(action::apply));
  }

  public final boolean hasEnded() {
    return end.isDone();
  }

  /** Says how the transaction ended. The future ends when the keys that waited are written. */
  final CompletableFuture<Void> settle(Fact how) {
    end.complete(how);
    return CompletableFuture.allOf(writes.toArray(CompletableFuture<?>[]::new));
  }
}
