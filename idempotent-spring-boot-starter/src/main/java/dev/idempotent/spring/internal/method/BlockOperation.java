package dev.idempotent.spring.internal.method;

import dev.idempotent.IdempotentOperation;
import dev.idempotent.OnDuplicate;
import dev.idempotent.internal.guard.Answer;
import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.Keys;
import dev.idempotent.internal.guard.Operation;
import dev.idempotent.internal.guard.Outcome;
import dev.idempotent.spring.internal.policy.OperationSettings;
import dev.idempotent.spring.internal.run.Batch;
import dev.idempotent.spring.internal.run.BlockWork;
import dev.idempotent.spring.internal.tx.Durability;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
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
  private final BlockWork work;
  private final boolean shared;
  private final @Nullable Object @Nullable [] request;

  BlockOperation(Blocks blocks, OperationSettings overrides, Supplier<Operation.Builder> settings) {
    this.blocks = blocks;
    this.overrides = overrides;
    this.settings = settings;
    this.rejecting = overrides.over(settings.get());
    this.skipping = overrides.over(settings.get().onDuplicate(OnDuplicate.SKIP));
    this.namespace = Keys.part(rejecting.name());
    this.work =
        rejecting.durable() ? blocks.durable(rejecting, overrides.enabled()) : BlockWork.PLAIN;
    this.shared = false;
    this.request = null;
  }

  private BlockOperation(
      BlockOperation from,
      Supplier<Operation.Builder> settings,
      BlockWork work,
      boolean shared,
      @Nullable Object @Nullable [] request) {
    this.blocks = from.blocks;
    this.overrides = from.overrides;
    this.settings = settings;
    this.rejecting = overrides.over(settings.get());
    this.skipping = overrides.over(settings.get().onDuplicate(OnDuplicate.SKIP));
    this.namespace = from.namespace;
    this.work = work;
    this.shared = shared;
    this.request = request;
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

  @Override
  public IdempotentOperation durable() {
    Supplier<Operation.Builder> changed = () -> settings.get().durable(true);
    Operation operation = overrides.over(changed.get());
    BlockWork durable = blocks.durable(operation, overrides.enabled() && operation.durable());
    return new BlockOperation(this, changed, durable, shared, request);
  }

  @Override
  public IdempotentOperation shared() {
    return new BlockOperation(this, settings, work, true, request);
  }

  @Override
  public IdempotentOperation compare(@Nullable Object... values) {
    // A literal null arrives as the array itself.
    return new BlockOperation(
        this, settings, work, shared, values == null ? new Object[1] : values.clone());
  }

  private IdempotentOperation with(UnaryOperator<Operation.Builder> change) {
    return new BlockOperation(this, () -> change.apply(settings.get()), work, shared, request);
  }

  @Override
  public <T extends @Nullable Object, E extends Exception> T call(String key, Block<T, E> block)
      throws E {
    return BlockOperation.<T, E>unchecked(
        () ->
            overrides.enabled()
                ? blocks.run(call(rejecting, key), work, block::run).get()
                : work.run(block::run));
  }

  @Override
  public <T extends @Nullable Object, E extends Exception> T replay(
      String key, Type type, Block<T, E> block) throws E {
    if (!overrides.enabled() || !blocks.isEnabled()) {
      return BlockOperation.<T, E>unchecked(() -> work.run(block::run));
    }
    Operation replaying = overrides.over(settings.get().onDuplicate(OnDuplicate.REPLAY));
    Call call =
        blocks.replaying(call(replaying, key), type, request, overrides.shared().orElse(shared));
    return BlockOperation.<T, E>unchecked(() -> blocks.run(call, work, block::run).get());
  }

  @Override
  public <E extends Exception> boolean runOnce(String key, Action<E> action) throws E {
    Durability.ThrowingWork block =
        () -> {
          action.run();
          return null;
        };
    if (!overrides.enabled()) {
      BlockOperation.<@Nullable Object, E>unchecked(() -> work.run(block));
      return true;
    }
    Answer answer = blocks.run(call(skipping, key), work, block);
    BlockOperation.<@Nullable Object, E>unchecked(answer::get);
    return answer.outcome() != Outcome.SKIPPED;
  }

  @Override
  public <T, E extends Exception> List<T> runEach(
      Collection<? extends T> items, Function<? super T, String> key, BatchAction<T, E> action)
      throws E {
    if (items.size() > BlockBatch.MAX_ITEMS) {
      throw new IllegalArgumentException(
          "runEach takes at most "
              + BlockBatch.MAX_ITEMS
              + " items, but got "
              + items.size()
              + "; split them");
    }
    List<T> all = Collections.unmodifiableList(new ArrayList<>(items));
    if (all.isEmpty()) {
      return all;
    }
    if (!overrides.enabled() || !blocks.isEnabled()) {
      return BlockOperation.<List<T>, E>unchecked(
          () ->
              work.run(
                  () -> {
                    action.run(all);
                    return all;
                  }));
    }
    Batch batch =
        blocks.admitAll(all.stream().map(item -> call(skipping, key.apply(item))).toList());
    return BlockOperation.<List<T>, E>unchecked(() -> BlockBatch.run(batch, all, work, action));
  }

  private Call call(Operation operation, String key) {
    if (request != null && operation.onDuplicate() != OnDuplicate.REPLAY) {
      throw new IllegalStateException(
          "compare has no effect on "
              + operation.name()
              + " unless the block is run by replay; use that, or remove compare");
    }
    return blocks.call(operation, namespace, key, overrides.message().orElse(""));
  }

  @Override
  public void forget(String key) {
    blocks.forget(namespace, key);
  }

  /** A result is the block's own or of its declared type, and a checked exception is its own. */
  @SuppressWarnings({"unchecked", "NullAway", "TypeParameterUnusedInFormals"})
  static <T extends @Nullable Object, E extends Throwable> T unchecked(Durability.ThrowingWork work)
      throws E {
    try {
      return (T) work.run();
    } catch (Throwable failure) {
      throw (E) failure;
    }
  }
}
