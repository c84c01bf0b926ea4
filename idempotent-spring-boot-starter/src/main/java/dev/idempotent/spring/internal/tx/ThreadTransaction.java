package dev.idempotent.spring.internal.tx;

import static org.springframework.transaction.support.TransactionSynchronizationManager.getSynchronizations;
import static org.springframework.transaction.support.TransactionSynchronizationManager.hasResource;
import static org.springframework.transaction.support.TransactionSynchronizationManager.isActualTransactionActive;
import static org.springframework.transaction.support.TransactionSynchronizationManager.isCurrentTransactionReadOnly;
import static org.springframework.transaction.support.TransactionSynchronizationManager.isSynchronizationActive;
import static org.springframework.transaction.support.TransactionSynchronizationManager.registerSynchronization;

import dev.idempotent.internal.guard.CallerTransaction;
import dev.idempotent.internal.guard.Fact;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.transaction.support.TransactionSynchronization;

/** The blocking Spring transaction of whichever thread asks, if it has one. */
public final class ThreadTransaction implements CallerTransaction {
  public static final ThreadTransaction CURRENT = new ThreadTransaction();

  private ThreadTransaction() {}

  @Override
  public boolean enlist(String key, byte[] receipt, Function<Fact, CompletableFuture<?>> settle) {
    if (!isRunning()) {
      return false;
    }
    EnlistedKeys.ofThisTransaction().add(key, receipt, settle);
    return true;
  }

  @Override
  public byte @Nullable [] enlisted(String key) {
    return isRunning() ? EnlistedKeys.find().map(keys -> keys.get(key)).orElse(null) : null;
  }

  /**
   * Returns this transaction as work sees it that ends on another thread, or empty if none runs.
   *
   * @param onRollback what a rollback means for such work
   */
  public Optional<CallerTransaction> outlived(Fact onRollback) {
    if (!isRunning()) {
      return Optional.empty();
    }
    TransactionEnd end = new TransactionEnd();
    EnlistedKeys.ofThisTransaction()
        .add("", null, fact -> end.settle(fact == Fact.CALLER_ROLLED_BACK ? onRollback : fact));
    return Optional.of(end);
  }

  /** Releases a key that this transaction has enlisted, whatever becomes of the transaction. */
  public void withdraw(String key) {
    EnlistedKeys.find().ifPresent(keys -> keys.withdraw(key));
  }

  /** In an after-commit listener, a transaction still counts as active but takes no callbacks. */
  static boolean isRunning() {
    return isActualTransactionActive() && isSynchronizationActive();
  }

  public boolean isActive() {
    return isActualTransactionActive();
  }

  /** Returns whether keys wait for the end of this transaction. */
  public boolean holdsKeys() {
    return EnlistedKeys.find().filter(EnlistedKeys::hasAny).isPresent();
  }

  public boolean writesTo(DataSource source) {
    return isRunning() && !isCurrentTransactionReadOnly() && hasResource(source);
  }

  /** Throws unless the durable operation of this name can write its row now. */
  public void requireWritingTo(DataSource source, String operation) {
    if (!writesTo(source)) {
      throw new IllegalTransactionStateException(
          "The durable operation "
              + operation
              + " is not in a transaction that can write to its database. If its caller's is read-only or has ended, use propagation REQUIRES_NEW.");
    }
  }

  /** Only for code just inside a method's transaction advice. */
  public boolean isRollbackOnly() {
    return TransactionAspectSupport.currentTransactionStatus().isRollbackOnly();
  }

  /** Only for code just inside a method's transaction advice. */
  public void setRollbackOnly() {
    TransactionAspectSupport.currentTransactionStatus().setRollbackOnly();
  }

  /** Remembers a value until this transaction ends. */
  public void mark(Object value) {
    registerSynchronization(new Mark(value));
  }

  public boolean isMarked(Object value) {
    return isRunning() && getSynchronizations().contains(new Mark(value));
  }

  private record Mark(Object value) implements TransactionSynchronization {}
}
