package dev.idempotent.spring.internal.steps;

import static java.util.Objects.requireNonNull;

import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.Claim;
import dev.idempotent.internal.guard.ErrorCode;
import dev.idempotent.internal.guard.Operation;
import dev.idempotent.spring.internal.codec.Encryption;
import dev.idempotent.spring.internal.codec.StoredResults;
import dev.idempotent.spring.internal.jdbc.OperationRecords;
import dev.idempotent.spring.internal.tx.MethodTransaction;
import dev.idempotent.spring.internal.tx.Resumption;
import dev.idempotent.spring.internal.tx.StepTransactions;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.util.function.SingletonSupplier;

/** Knows each resumable operation, and begins its attempts. */
final class Resumables implements Resumption {
  private final Map<String, Resumable> byName = new ConcurrentHashMap<>();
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
    Resumable fresh =
        new Resumable(
            operation,
            records.of(transactions.dataSource(), operation),
            transactions,
            results.get(),
            ConcurrentHashMap.newKeySet());
    if (!byName
        .computeIfAbsent(operation.name(), name -> fresh)
        .transactions()
        .dataSource()
        .equals(transactions.dataSource())) {
      throw new IllegalArgumentException(
          "a resumable method of the same name commits to another database; give each its own name");
    }
  }

  @Override
  public Attempt begin(Claim claim) {
    return begin(claim, claim.call().key());
  }

  /** Begins an attempt of the operation that is on record under this key. */
  Attempt begin(Claim claim, String key) {
    Call call = claim.call();
    Resumable resumable = requireNonNull(byName.get(call.operation().name()));
    resumable.transactions().requireIdle();
    History history;
    try {
      history = new History(call, key, resumable.records());
    } catch (DataAccessException unreachable) {
      throw call.wording().error(ErrorCode.STORE_UNAVAILABLE, unreachable);
    }
    Attempt attempt = new Attempt(resumable, call, history);
    history.obstacle().ifPresentOrElse(claim::found, () -> claim.copyReceiptTo(attempt::answer));
    return attempt;
  }

  Map<String, Resumable> byName() {
    return byName;
  }
}
