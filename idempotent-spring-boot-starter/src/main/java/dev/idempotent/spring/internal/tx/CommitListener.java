package dev.idempotent.spring.internal.tx;

import dev.idempotent.internal.guard.Causes;
import dev.idempotent.internal.guard.Fact;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/**
 * Finds out whether a failed commit was refused, so that nothing stands, or lost its reply, so that
 * everything may. Spring's completion status does not say which. Every blocking transaction manager
 * calls this, on the committing thread.
 */
public final class CommitListener implements BeanPostProcessor, TransactionExecutionListener {
  private static final boolean JDBC_PRESENT =
      ClassUtils.isPresent(
          "org.springframework.jdbc.datasource.ConnectionHolder",
          CommitListener.class.getClassLoader());

  private final Supplier<List<TransactionWatch>> callsOnThread;
  private final Map<TransactionExecution, Commit> underWay = new ConcurrentHashMap<>();

  public CommitListener(Supplier<List<TransactionWatch>> callsOnThread) {
    this.callsOnThread = callsOnThread;
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String beanName) {
    // Boot gives listener beans to the managers that it creates, but not to the application's own.
    if (bean instanceof ConfigurableTransactionManager manager
        && !manager.getTransactionExecutionListeners().contains(this)) {
      manager.addListener(this);
    }
    return bean;
  }

  @Override
  public void beforeCommit(TransactionExecution transaction) {
    if (transaction instanceof TransactionStatus
        && transaction.isNewTransaction()
        && !transaction.isReadOnly()) {
      Commit commit =
          new Commit(callsOnThread.get(), EnlistedKeys.find(), ThreadTransaction.isRunning());
      if (!commit.calls.isEmpty() || commit.keys.isPresent()) {
        commit.keys.ifPresent(EnlistedKeys::awaitExplanation);
        underWay.put(transaction, commit);
      }
    }
  }

  @Override
  public void afterCommit(TransactionExecution transaction, @Nullable Throwable failure) {
    Commit commit = underWay.remove(transaction);
    if (commit != null && failure != null) {
      commit.failed(failure);
    } else if (commit != null && commit.ofDatabase) {
      commit.calls.forEach(TransactionWatch::commitSucceeded);
    }
  }

  /** Spring answers most failed commits with a rollback, and gives only that rollback's failure. */
  @Override
  public void afterRollback(TransactionExecution transaction, @Nullable Throwable failure) {
    Commit commit = underWay.remove(transaction);
    if (commit != null) {
      commit.failed(failure);
    }
  }

  /** A database that refuses a commit says why. SQL states 08 and 57P mean that it was gone. */
  static boolean meansLostConnection(Throwable cause) {
    return cause instanceof SQLException failure
        && Objects.requireNonNullElse(failure.getSQLState(), "08").matches("(08|57P).*");
  }

  /** Kafka's and JMS's transaction managers are known by their lack of synchronization. */
  private record Commit(
      List<TransactionWatch> calls, Optional<EnlistedKeys> keys, boolean ofDatabase) {
    void failed(@Nullable Throwable failure) {
      List<Boolean> alive = JDBC_PRESENT ? Connections.areAlive() : List.of();
      boolean lost =
          alive.contains(false)
              || (failure != null && Causes.match(failure, CommitListener::meansLostConnection));
      // Without a database to ask, a failure that Spring calls unknown stays so.
      boolean unexplained = failure != null && alive.isEmpty();
      calls.forEach(call -> call.commitFailed(lost));
      keys.ifPresent(
          waiting -> waiting.settle(lost || unexplained ? Fact.IN_DOUBT : Fact.CALLER_ROLLED_BACK));
    }
  }

  private static final class Connections {
    private static final int PATIENCE_SECONDS = 2;

    /** Asks each connection that this thread's transaction still holds. */
    static List<Boolean> areAlive() {
      return TransactionSynchronizationManager.getResourceMap().values().stream()
          .filter(ConnectionHolder.class::isInstance)
          .map(ConnectionHolder.class::cast)
          .filter(holder -> holder.getConnectionHandle() != null)
          .map(Connections::isAlive)
          .toList();
    }

    private static boolean isAlive(ConnectionHolder holder) {
      try {
        return holder.getConnection().isValid(PATIENCE_SECONDS);
      } catch (SQLException | RuntimeException gone) {
        return false;
      }
    }
  }
}
