package dev.idempotent.spring.internal.run;

import dev.idempotent.internal.guard.Operation;
import dev.idempotent.spring.internal.tx.BlockTransaction;
import dev.idempotent.spring.internal.tx.Durability;
import dev.idempotent.spring.internal.tx.Durability.ThrowingWork;
import dev.idempotent.spring.internal.tx.MethodTransaction;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;

/** Runs the work of one operation's blocks, as the advice on a guarded method would. */
public final class BlockWork {
  /** For blocks that begin no transaction. */
  public static final BlockWork PLAIN = new BlockWork("", null, null);

  private final String name;
  private final @Nullable BlockTransaction transaction;
  private final @Nullable Durability durability;

  private BlockWork(
      String name, @Nullable BlockTransaction transaction, @Nullable Durability durability) {
    this.name = name;
    this.transaction = transaction;
    this.durability = durability;
  }

  /** For a durable block whose rows are switched off. Its code still counts on a transaction. */
  public static BlockWork withoutRows(String name, BeanFactory beans) {
    BlockTransaction transaction = new BlockTransaction(beans);
    return transaction.isAvailable() ? new BlockWork(name, transaction, null) : PLAIN;
  }

  /** Readies a durable operation, so that its rows are found and freed from now on. */
  public static BlockWork durable(Operation operation, BeanFactory beans) {
    BlockTransaction transaction = new BlockTransaction(beans);
    Durability durability;
    try {
      durability = beans.getBean(Durability.class);
      durability.prepare(transaction.settings(), operation);
    } catch (NoSuchBeanDefinitionException | IllegalArgumentException unsuitable) {
      throw new IllegalStateException(
          "The durable operation "
              + operation.name()
              + " needs spring-boot-starter-jdbc, a DataSource, and a JDBC or JPA transaction manager that is the only or the @Primary one: "
              + unsuitable.getMessage(),
          unsuitable);
    }
    // A test slice has a stand-in for the rows, and may have no transactions.
    return transaction.isAvailable()
        ? new BlockWork(operation.name(), transaction, durability)
        : PLAIN;
  }

  /** Runs a block that no guard covers. */
  public @Nullable Object run(ThrowingWork block) throws Throwable {
    return transaction == null ? block.run() : transaction.run(name, block);
  }

  /** Runs the block of one call. */
  public @Nullable Object run(RunningCall call, ThrowingWork block) throws Throwable {
    BlockTransaction own = transaction;
    return call.within(
        () -> own == null ? block.run() : own.run(name, () -> runIn(own.settings(), call, block)));
  }

  /** Runs the block of a batch's open items, which it must read itself: rows may remove some. */
  public void run(Batch batch, ThrowingWork block) throws Throwable {
    BlockTransaction own = transaction;
    Durability rows = durability;
    batch.within(
        () ->
            own == null
                ? block.run()
                : own.run(
                    name,
                    () ->
                        batch.runIn(
                            own.settings(),
                            rows == null ? null : () -> rows,
                            (item, failure) -> false,
                            block)));
  }

  private @Nullable Object runIn(MethodTransaction settings, RunningCall call, ThrowingWork block)
      throws Throwable {
    Object result;
    try {
      result = durability == null ? block.run() : durability.record(call.claim, block, () -> false);
    } catch (Throwable failure) {
      call.transactions().methodThrew(settings, failure);
      throw failure;
    }
    call.transactions().methodEnded(true);
    return result;
  }
}
