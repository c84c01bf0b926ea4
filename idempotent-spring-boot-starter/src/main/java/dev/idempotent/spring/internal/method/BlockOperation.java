package dev.idempotent.spring.internal.method;

import dev.idempotent.IdempotentOperation;
import dev.idempotent.OnDuplicate;
import dev.idempotent.internal.guard.Answer;
import dev.idempotent.internal.guard.Keys;
import dev.idempotent.internal.guard.Operation;
import dev.idempotent.internal.guard.Outcome;
import dev.idempotent.spring.internal.policy.OperationSettings;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One operation's settings for blocks of code. Immutable. */
final class BlockOperation implements IdempotentOperation {
  private final Blocks blocks;
  private final OperationSettings overrides;
  private final Supplier<Operation.Builder> settings;
  private final Operation rejecting;
  private final Operation skipping;
  private final String namespace;

  BlockOperation(Blocks blocks, OperationSettings overrides, Supplier<Operation.Builder> settings) {
    this.blocks = blocks;
    this.overrides = overrides;
    this.settings = settings;
    this.rejecting = overrides.over(settings.get());
    this.skipping = overrides.over(settings.get().onDuplicate(OnDuplicate.SKIP));
    this.namespace = Keys.part(rejecting.name());
  }

  @Override
  public IdempotentOperation ttl(Duration ttl) {
    return with(builder -> builder.ttl(ttl));
  }

  @Override
  public IdempotentOperation lease(Duration lease) {
    return with(builder -> builder.lease(lease));
  }

  @Override
  public IdempotentOperation waitFor(Duration waitFor) {
    return overrides.replacesWait() ? this : with(builder -> builder.waitFor(waitFor));
  }

  @Override
  public IdempotentOperation keepOn(Class<? extends Throwable> type) {
    return with(builder -> builder.keepOn(List.of(type)));
  }

  @Override
  public IdempotentOperation duplicateOn(Class<? extends Throwable> type) {
    return with(builder -> builder.duplicateOn(List.of(type)));
  }

  private IdempotentOperation with(UnaryOperator<Operation.Builder> change) {
    return new BlockOperation(blocks, overrides, () -> change.apply(settings.get()));
  }

  @Override
  @SuppressWarnings({"unchecked", "NullAway"}) // Without replay, any result is the block's own.
  public <T extends @Nullable Object, E extends Exception> T call(String key, Block<T, E> block)
      throws E {
    return overrides.enabled()
        ? (T) BlockOperation.<E>unwrap(run(rejecting, key, block::run))
        : block.run();
  }

  @Override
  public <E extends Exception> boolean runOnce(String key, Action<E> action) throws E {
    if (!overrides.enabled()) {
      action.run();
      return true;
    }
    Answer answer =
        run(
            skipping,
            key,
            () -> {
              action.run();
              return null;
            });
    BlockOperation.<E>unwrap(answer);
    return answer.outcome() != Outcome.SKIPPED;
  }

  private Answer run(Operation operation, String key, Callable<?> block) {
    return blocks.run(operation, namespace, key, overrides.message().orElse(""), block);
  }

  @Override
  public void forget(String key) {
    blocks.forget(namespace, key);
  }

  @SuppressWarnings("unchecked") // Any checked exception is the block's own.
  static <E extends Throwable> @Nullable Object unwrap(Answer answer) throws E {
    try {
      return answer.get();
    } catch (Throwable failure) {
      throw (E) failure;
    }
  }
}
