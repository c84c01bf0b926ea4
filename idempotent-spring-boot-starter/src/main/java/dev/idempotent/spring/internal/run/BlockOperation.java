package dev.idempotent.spring.internal.run;

import dev.idempotent.IdempotentOperation;
import dev.idempotent.OnDuplicate;
import dev.idempotent.internal.guard.Answer;
import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.Guard;
import dev.idempotent.internal.guard.Keys;
import dev.idempotent.internal.guard.Operation;
import dev.idempotent.internal.guard.Outcome;
import dev.idempotent.internal.guard.Wording;
import dev.idempotent.spring.CallContext;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs blocks of code under one operation's keys. */
final class BlockOperation implements IdempotentOperation {

  private final GuardKit kit;
  private final Supplier<Operation.Builder> settings;
  private final Operation rejecting;
  private final Operation skipping;
  private final String namespace;

  BlockOperation(GuardKit kit, Supplier<Operation.Builder> settings) {
    this.kit = kit;
    this.settings = settings;
    this.rejecting = kit.settings().finish(settings.get());
    this.skipping = kit.settings().finish(settings.get().onDuplicate(OnDuplicate.SKIP));
    this.namespace = Keys.part(rejecting.name());
  }

  @Override
  public IdempotentOperation ttl(Duration ttl) {
    return new BlockOperation(kit, () -> settings.get().ttl(ttl));
  }

  @Override
  public IdempotentOperation lease(Duration lease) {
    return new BlockOperation(kit, () -> settings.get().lease(lease));
  }

  @Override
  public IdempotentOperation waitFor(Duration waitFor) {
    return new BlockOperation(kit, () -> settings.get().waitFor(waitFor));
  }

  @Override
  public IdempotentOperation keepOn(Class<? extends Throwable> type) {
    return new BlockOperation(kit, () -> settings.get().keepOn(List.of(type)));
  }

  @Override
  public IdempotentOperation duplicateOn(Class<? extends Throwable> type) {
    return new BlockOperation(kit, () -> settings.get().duplicateOn(List.of(type)));
  }

  @Override
  @SuppressWarnings({"unchecked", "NullAway"}) // Without replay, any result is the block's own.
  public <T extends @Nullable Object, E extends Exception> T call(String key, Block<T, E> block)
      throws E {
    return (T) BlockOperation.<E>unwrap(run(rejecting, key, claim -> block.run()));
  }

  @Override
  public <E extends Exception> boolean runOnce(String key, Action<E> action) throws E {
    Answer answer =
        run(
            skipping,
            key,
            claim -> {
              action.run();
              return null;
            });
    BlockOperation.<E>unwrap(answer);
    return answer.outcome() != Outcome.SKIPPED;
  }

  @Override
  public void forget(String key) {
    GuardedIdempotency.forget(
        kit, (context, wording) -> kit.keys().of(context, wording, namespace, key));
  }

  private Answer run(Operation operation, String key, Guard.Work work) {
    CallContext context = kit.contexts().current();
    Wording wording = kit.wordings().of(context, "");
    Call call =
        new Call(
            operation,
            kit.keys().of(context, wording, namespace, key),
            result -> kit.failures().failed(new Object[0], result),
            null,
            GuardedIdempotency.transaction(kit),
            wording);
    return kit.guard().run(call, claim -> CommitsInDoubt.watch(claim, work));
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
