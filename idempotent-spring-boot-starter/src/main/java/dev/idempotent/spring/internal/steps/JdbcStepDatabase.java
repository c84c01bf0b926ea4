package dev.idempotent.spring.internal.steps;

import dev.idempotent.spring.internal.jdbc.OperationRow;
import dev.idempotent.spring.internal.jdbc.OperationRow.Step;
import dev.idempotent.spring.internal.jdbc.Operations;
import dev.idempotent.spring.internal.tx.StepTransactions;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One operation's records and transactions in the application's database. */
record JdbcStepDatabase(Operations records, StepTransactions transactions) implements StepDatabase {

  @Override
  public Optional<OperationRow> find(String key) {
    return records.find(key);
  }

  @Override
  public List<Step> steps(String key) {
    return records.steps(key);
  }

  @Override
  public void open(String key, byte[] request) {
    records.open(key, request);
  }

  @Override
  public void openWith(String key, byte[] request, Step first) {
    records.openWith(key, request, first);
  }

  @Override
  public boolean reopen(String key) {
    return records.reopen(key);
  }

  @Override
  public void append(String key, int ordinal, Step step) {
    records.append(key, ordinal, step);
  }

  @Override
  public CompletableFuture<Boolean> finish(
      String key, byte @Nullable [] request, int steps, byte @Nullable [] receipt) {
    return records.finish(key, request, steps, receipt);
  }

  @Override
  public void requireIdle() {
    transactions.requireIdle();
  }

  @Override
  public <T> T inTransaction(Callable<T> work) throws Exception {
    return transactions.run(work);
  }

  @Override
  public long nanos() {
    return System.nanoTime();
  }
}
