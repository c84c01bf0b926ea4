package dev.idempotent.spring.internal.method;

import dev.idempotent.Idempotency;
import dev.idempotent.IdempotentOperation;
import dev.idempotent.internal.guard.Answer;
import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.CallerTransaction;
import dev.idempotent.internal.guard.Guard;
import dev.idempotent.internal.guard.Operation;
import dev.idempotent.internal.guard.Outcome;
import dev.idempotent.internal.guard.Replay;
import dev.idempotent.spring.internal.codec.StoredResults;
import dev.idempotent.spring.internal.policy.ConfiguredOperations;
import dev.idempotent.spring.internal.policy.IdempotentProperties;
import dev.idempotent.spring.internal.run.Batch;
import dev.idempotent.spring.internal.run.BlockWork;
import dev.idempotent.spring.internal.run.Calls;
import dev.idempotent.spring.internal.run.Driver;
import dev.idempotent.spring.internal.run.Reply;
import dev.idempotent.spring.internal.tx.Durability;
import dev.idempotent.spring.internal.tx.ThreadTransaction;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.ResolvableType;
import org.springframework.util.ConcurrentReferenceHashMap;

/** The {@link Idempotency} API: runs blocks of code under the guard, on their caller's thread. */
final class Blocks implements Idempotency {
  private final IdempotentProperties properties;
  private final ConfiguredOperations operations;
  private final Guard guard;
  private final Driver driver;
  private final Calls calls;
  private final BeanFactory beans;
  private final Map<Type, Replay.Codec> codecs = new ConcurrentReferenceHashMap<>();

  Blocks(
      IdempotentProperties properties,
      ConfiguredOperations operations,
      Guard guard,
      Driver driver,
      Calls calls,
      BeanFactory beans) {
    this.properties = properties;
    this.operations = operations;
    this.guard = guard;
    this.driver = driver;
    this.calls = calls;
    this.beans = beans;
  }

  @Override
  public IdempotentOperation operation(String name) {
    return new BlockOperation(this, operations.ofBlock(name), () -> properties.defaultsFor(name));
  }

  @Override
  public boolean checkAndMark(String key, Duration ttl) {
    Answer answer =
        driver.run(
            call(properties.defaultsFor("checkAndMark").ttl(ttl).build(), null, key, ""),
            Reply.NONE,
            running -> {
              // A mark has no work during which it could be lost. If it is gone, it was forgotten.
              running.claim().leaveIfGone();
              return null;
            });
    if (Set.of(Outcome.DUPLICATE_REQUEST, Outcome.REQUEST_IN_PROGRESS, Outcome.OUTCOME_UNKNOWN)
        .contains(answer.outcome())) {
      answer.report();
      return false;
    }
    BlockOperation.<@Nullable Object, RuntimeException>unchecked(answer::get);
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

  /** Returns how a durable operation's blocks run; {@code hasRows} is false if settings say so. */
  BlockWork durable(Operation operation, boolean hasRows) {
    return hasRows && properties.enabled()
        ? BlockWork.durable(operation, beans)
        : BlockWork.withoutRows(operation.name(), beans);
  }

  Call call(Operation operation, @Nullable String namespace, String key, String message) {
    // When disabled, not even a transaction's own earlier calls may count.
    CallerTransaction transaction =
        properties.enabled() ? ThreadTransaction.CURRENT : CallerTransaction.NONE;
    return calls.ofBlock(operation, namespace, key, message, transaction);
  }

  Call replaying(Call call, Type type, @Nullable Object @Nullable [] request, boolean shared) {
    return calls.replaying(call, codecs.computeIfAbsent(type, this::codec), request, shared);
  }

  private Replay.Codec codec(Type type) {
    return beans
        .getBeanProvider(StoredResults.class)
        .getIfAvailable(
            () -> {
              throw new IllegalStateException(
                  "replay needs IdempotentReplayAutoConfiguration, which is excluded");
            })
        .of(ResolvableType.forType(type));
  }

  boolean isEnabled() {
    return properties.enabled();
  }

  Answer run(Call call, BlockWork work, Durability.ThrowingWork block) {
    return driver.run(call, Reply.NONE, running -> work.run(running, block));
  }

  Batch admitAll(List<Call> batch) {
    return driver.admitAll(batch);
  }
}
