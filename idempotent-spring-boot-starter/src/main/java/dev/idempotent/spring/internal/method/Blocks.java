package dev.idempotent.spring.internal.method;

import dev.idempotent.Idempotency;
import dev.idempotent.IdempotentOperation;
import dev.idempotent.internal.guard.Answer;
import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.CallerTransaction;
import dev.idempotent.internal.guard.Guard;
import dev.idempotent.internal.guard.Operation;
import dev.idempotent.internal.guard.Outcome;
import dev.idempotent.spring.internal.policy.ConfiguredOperations;
import dev.idempotent.spring.internal.policy.IdempotentProperties;
import dev.idempotent.spring.internal.run.Calls;
import dev.idempotent.spring.internal.run.Driver;
import dev.idempotent.spring.internal.run.Reply;
import dev.idempotent.spring.internal.tx.ThreadTransaction;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** The {@link Idempotency} API: runs blocks of code under the guard, on their caller's thread. */
final class Blocks implements Idempotency {
  private final IdempotentProperties properties;
  private final ConfiguredOperations operations;
  private final Guard guard;
  private final Driver driver;
  private final Calls calls;

  Blocks(
      IdempotentProperties properties,
      ConfiguredOperations operations,
      Guard guard,
      Driver driver,
      Calls calls) {
    this.properties = properties;
    this.operations = operations;
    this.guard = guard;
    this.driver = driver;
    this.calls = calls;
  }

  @Override
  public IdempotentOperation operation(String name) {
    return new BlockOperation(this, operations.ofBlock(name), () -> properties.defaultsFor(name));
  }

  @Override
  public boolean checkAndMark(String key, Duration ttl) {
    Answer answer =
        run(properties.defaultsFor("checkAndMark").ttl(ttl).build(), null, key, "", () -> null);
    if (Set.of(Outcome.DUPLICATE_REQUEST, Outcome.REQUEST_IN_PROGRESS, Outcome.OUTCOME_UNKNOWN)
        .contains(answer.outcome())) {
      answer.report();
      return false;
    }
    BlockOperation.<RuntimeException>unwrap(answer);
    return true;
  }

  @Override
  public void forget(String key) {
    forget(null, key);
  }

  /** A null namespace stands for a plain key, or one written as {@code name:key}. */
  void forget(@Nullable String namespace, String key) {
    String stored = calls.storeKey(calls.origin(), namespace, key);
    ThreadTransaction.CURRENT.withdraw(stored);
    calls.await(guard.forget(stored));
  }

  Answer run(
      Operation operation,
      @Nullable String namespace,
      String key,
      String message,
      Callable<?> block) {
    // When disabled, not even a transaction's own earlier calls may count.
    CallerTransaction transaction =
        properties.enabled() ? ThreadTransaction.CURRENT : CallerTransaction.NONE;
    Call call = calls.ofBlock(operation, namespace, key, message, transaction);
    return driver.run(call, Reply.NONE, running -> running.within(block));
  }
}
