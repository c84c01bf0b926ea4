package dev.idempotent.spring.internal.tx;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.interceptor.RollbackRuleAttribute;
import org.springframework.transaction.interceptor.RuleBasedTransactionAttribute;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.transaction.interceptor.TransactionAttribute;

/**
 * Does for a block of code what {@code @Transactional(rollbackFor = Throwable.class)} does for a
 * method. Unlike a {@code TransactionTemplate}, it makes its status the thread's current one.
 */
public final class BlockTransaction extends TransactionAspectSupport {
  private static final TransactionAttribute RULES =
      new RuleBasedTransactionAttribute(
          TransactionDefinition.PROPAGATION_REQUIRED,
          List.of(new RollbackRuleAttribute(Throwable.class)));

  private final BeanFactory beans;
  private final MethodTransaction settings;

  public BlockTransaction(BeanFactory beans) {
    this.beans = beans;
    this.settings = MethodTransaction.with(RULES, null, Object.class, beans);
  }

  public MethodTransaction settings() {
    return settings;
  }

  /** Returns whether the application has any transaction manager that could run a block. */
  public boolean isAvailable() {
    return beans.getBeanProvider(PlatformTransactionManager.class).stream().findAny().isPresent();
  }

  /** Runs the work in the caller's transaction, or in a new one if the caller has none. */
  public @Nullable Object run(String operation, Durability.ThrowingWork work) throws Throwable {
    PlatformTransactionManager manager = (PlatformTransactionManager) settings.manager().get();
    boolean callerHasOne = ThreadTransaction.CURRENT.isActive();
    TransactionInfo info = createTransactionIfNecessary(manager, RULES, operation);
    TransactionStatus status = Objects.requireNonNull(info.getTransactionStatus());
    Object result;
    try {
      if (callerHasOne && status.isNewTransaction()) {
        throw new IllegalTransactionStateException(
            "The durable operation "
                + operation
                + " was called in a transaction that is not the primary transaction manager's, so its row would commit apart from that. Use @Idempotent(durable = true) on a method whose @Transactional names the manager.");
      }
      result = work.run();
    } catch (Throwable failure) {
      try {
        manager.rollback(status);
      } catch (RuntimeException broken) {
        failure.addSuppressed(broken);
      }
      throw failure;
    } finally {
      cleanupTransactionInfo(info);
    }
    manager.commit(status);
    return result;
  }
}
