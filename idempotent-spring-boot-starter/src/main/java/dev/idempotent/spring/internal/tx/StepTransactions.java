package dev.idempotent.spring.internal.tx;

import java.util.concurrent.Callable;
import javax.sql.DataSource;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.TransactionStatus;

/** Gives each step of one resumable operation a transaction of its own. */
public final class StepTransactions {
  private final PlatformTransactionManager manager;
  private final DataSource source;
  private final String operation;
  private final boolean hasSessions = OpenSession.canDisconnect();

  /**
   * Uses the manager that {@code @Transactional} would; an {@link IllegalArgumentException}
   * refuses.
   */
  public StepTransactions(MethodTransaction method, String operation) {
    TransactionManager found;
    try {
      found = method.manager().get();
    } catch (NoSuchBeanDefinitionException noneOrSeveral) {
      throw new IllegalArgumentException(
          "resumable needs one transaction manager; make one @Primary, or name it in @Transactional(transactionManager = ..., propagation = NEVER)",
          noneOrSeveral);
    }
    this.source = MethodTransaction.dataSourceOf(found, "resumable");
    this.manager = (PlatformTransactionManager) found;
    this.operation = operation;
  }

  public DataSource dataSource() {
    return source;
  }

  /**
   * Makes sure that this thread holds no transaction, and no connection that it could give back.
   */
  public void requireIdle() {
    if (ThreadTransaction.CURRENT.isActive()) {
      throw new IllegalTransactionStateException(
          "The resumable operation "
              + operation
              + " is inside a transaction, but its steps must commit on their own. Call it, and its steps, where there is none.");
    }
    if (hasSessions) {
      OpenSession.disconnect();
    }
  }

  /** Runs the work and commits. Any exception rolls back, a checked one too. */
  public <T> T run(Callable<T> work) throws Exception {
    TransactionStatus transaction = manager.getTransaction(null);
    T result;
    try {
      result = work.call();
    } catch (Throwable failure) {
      try {
        manager.rollback(transaction);
      } catch (RuntimeException connectionLost) {
        failure.addSuppressed(connectionLost);
      }
      throw failure;
    }
    manager.commit(transaction);
    return result;
  }
}
