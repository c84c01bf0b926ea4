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

/**
 * All that an attempt asks of the world outside, so that it can run on a simulated one. The methods
 * mean what they do in {@link Operations} and {@link StepTransactions}.
 */
public interface StepDatabase {

  Optional<OperationRow> find(String key);

  List<Step> steps(String key);

  void open(String key, byte[] request);

  boolean reopen(String key);

  void append(String key, int ordinal, Step step);

  CompletableFuture<Boolean> finish(
      String key, byte @Nullable [] request, int steps, byte @Nullable [] receipt);

  void requireIdle();

  <T> T inTransaction(Callable<T> work) throws Exception;

  /** Reads the clock, as {@link System#nanoTime} does. */
  long nanos();
}
