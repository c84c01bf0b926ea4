package dev.idempotent.spring.internal.run;

import dev.idempotent.internal.guard.Claim;
import dev.idempotent.internal.guard.Guard;
import java.sql.SQLException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;

/**
 * Keeps the key of a call in which a commit got no answer, since its writes may stand. It listens
 * to every transaction manager, so the transaction may begin at any depth below the guarded method.
 */
public final class CommitsInDoubt implements BeanPostProcessor, TransactionExecutionListener {

  private static final ThreadLocal<@Nullable Running> RUNNING = new ThreadLocal<>();

  /** Runs the work, and ties the commits that it makes on this thread to the claim. */
  public static @Nullable Object watch(Claim claim, Guard.Work work) throws Throwable {
    Running outer = RUNNING.get();
    RUNNING.set(new Running(claim, outer));
    try {
      return work.run(claim);
    } finally {
      RUNNING.set(outer);
    }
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
    if (transaction.isNewTransaction() && !transaction.isReadOnly()) {
      keepOn(CommitsInDoubt::isLostConnection);
    }
  }

  @Override
  public void afterCommit(TransactionExecution transaction, @Nullable Throwable failure) {
    if (failure == null) {
      keepOn(cause -> false);
    }
  }

  private static void keepOn(Predicate<Throwable> cause) {
    for (Running running = RUNNING.get(); running != null; running = running.outer) {
      // A durable call's retry can ask the database.
      if (!running.claim.call().operation().durable()) {
        running.claim.keepOn(cause);
      }
    }
  }

  /** A database that refuses a commit says why. SQL states 08 and 57P mean that it was gone. */
  private static boolean isLostConnection(Throwable cause) {
    if (!(cause instanceof SQLException failure)) {
      return false;
    }
    String state = failure.getSQLState();
    return state == null || state.startsWith("08") || state.startsWith("57P");
  }

  private record Running(Claim claim, @Nullable Running outer) {}
}
