package dev.idempotent.spring.internal.steps;

import static java.util.Objects.requireNonNull;

import dev.idempotent.internal.guard.Claim;
import dev.idempotent.internal.guard.Operation;
import dev.idempotent.spring.internal.codec.Encryption;
import dev.idempotent.spring.internal.codec.StoredResults;
import dev.idempotent.spring.internal.jdbc.OperationRecords;
import dev.idempotent.spring.internal.jdbc.Operations;
import dev.idempotent.spring.internal.tx.MethodTransaction;
import dev.idempotent.spring.internal.tx.Resumption;
import dev.idempotent.spring.internal.tx.StepTransactions;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.util.function.SingletonSupplier;

/** Knows each resumable operation, and begins its attempts. */
final class Resumables implements Resumption {
  private final Map<String, Resumable> byName = new ConcurrentHashMap<>();
  private final Map<String, JdbcStepDatabase> databases = new ConcurrentHashMap<>();
  private final OperationRecords records;
  private final Supplier<StepResults> results;

  Resumables(OperationRecords records, BeanFactory beans) {
    this.records = records;
    this.results =
        SingletonSupplier.of(
            () ->
                new StepResults(
                    beans
                        .getBeanProvider(StoredResults.class)
                        .getIfAvailable(
                            () -> {
                              throw new IllegalArgumentException(
                                  "resumable needs IdempotentReplayAutoConfiguration, which is excluded");
                            }),
                    beans.getBean(Encryption.class)));
  }

  @Override
  public void prepare(MethodTransaction transaction, Operation operation) {
    StepTransactions transactions = new StepTransactions(transaction, operation.name());
    JdbcStepDatabase fresh =
        new JdbcStepDatabase(records.of(transactions.dataSource(), operation), transactions);
    StepResults codecs = results.get();
    JdbcStepDatabase database = databases.computeIfAbsent(operation.name(), name -> fresh);
    if (!database.transactions().dataSource().equals(transactions.dataSource())) {
      throw new IllegalArgumentException(
          "a resumable method of the same name commits to another database; give each its own name");
    }
    byName.putIfAbsent(
        operation.name(),
        new Resumable(operation, database, codecs, ConcurrentHashMap.newKeySet()));
  }

  @Override
  public Attempt begin(Claim claim) {
    return begin(claim, claim.call().key());
  }

  /** Begins an attempt of the operation that is on record under this key. */
  Attempt begin(Claim claim, String key) {
    return requireNonNull(byName.get(claim.call().operation().name())).begin(claim, key);
  }

  Operations recordsOf(Resumable resumable) {
    return requireNonNull(databases.get(resumable.operation().name())).records();
  }

  Map<String, Resumable> byName() {
    return byName;
  }
}
