package dev.idempotent.spring.internal.tx;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;

/**
 * Reports how a manager's transactions end. Most brokers' managers switch synchronization off, so
 * that {@link ThreadTransaction} does not see theirs.
 */
public final class ManagerWatch {
  private ManagerWatch() {}

  /**
   * Has {@code onEnd} told, on the transaction's thread, whether it committed.
   *
   * @return false if this manager takes no listeners
   */
  public static boolean start(Object manager, Consumer<Boolean> onEnd) {
    if (!(manager instanceof ConfigurableTransactionManager configurable)) {
      return false;
    }
    Ends listener = new Ends(onEnd);
    if (!configurable.getTransactionExecutionListeners().contains(listener)) {
      configurable.addListener(listener);
    }
    return true;
  }

  private record Ends(Consumer<Boolean> onEnd) implements TransactionExecutionListener {
    @Override
    public void afterCommit(TransactionExecution transaction, @Nullable Throwable failure) {
      if (transaction.isNewTransaction()) {
        onEnd.accept(failure == null);
      }
    }

    @Override
    public void afterRollback(TransactionExecution transaction, @Nullable Throwable failure) {
      if (transaction.isNewTransaction()) {
        onEnd.accept(false);
      }
    }
  }
}
