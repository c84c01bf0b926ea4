package dev.idempotent.spring.internal.run;

import dev.idempotent.Idempotency;
import dev.idempotent.IdempotentOperation;
import dev.idempotent.internal.guard.Answer;
import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.CallerTransaction;
import dev.idempotent.internal.guard.ErrorCode;
import dev.idempotent.internal.guard.Wording;
import dev.idempotent.spring.CallContext;
import java.time.Duration;
import java.util.concurrent.CompletionException;
import java.util.function.BiFunction;

/** The {@link Idempotency} API, as a front on the guard. */
public final class GuardedIdempotency implements Idempotency {

  private static final String MARK = "checkAndMark";

  private final GuardKit kit;

  public GuardedIdempotency(GuardKit kit) {
    this.kit = kit;
  }

  @Override
  public IdempotentOperation operation(String name) {
    return new BlockOperation(kit, () -> kit.settings().start(name));
  }

  @Override
  public boolean checkAndMark(String key, Duration ttl) {
    CallContext context = kit.contexts().current();
    Wording wording = kit.wordings().of(context, "");
    Call call =
        new Call(
            kit.settings().start(MARK).ttl(ttl).build(),
            kit.keys().of(context, wording, key),
            wording);
    Answer answer = kit.guard().run(call.in(transaction(kit)), claim -> null);
    return switch (answer.outcome()) {
      case DUPLICATE_REQUEST, REQUEST_IN_PROGRESS, OUTCOME_UNKNOWN -> false;
      default -> {
        BlockOperation.<RuntimeException>unwrap(answer);
        yield true;
      }
    };
  }

  @Override
  public void forget(String key) {
    forget(kit, (context, wording) -> kit.keys().of(context, wording, key));
  }

  /** When disabled, not even a transaction's own earlier calls may count. */
  static CallerTransaction transaction(GuardKit kit) {
    return kit.settings().properties().enabled()
        ? SpringTransaction.CURRENT
        : CallerTransaction.NONE;
  }

  static void forget(GuardKit kit, BiFunction<CallContext, Wording, String> storeKey) {
    CallContext context = kit.contexts().current();
    Wording wording = kit.wordings().of(context, "");
    String key = storeKey.apply(context, wording);
    SpringTransaction.withdraw(key);
    try {
      kit.guard().forget(key).join();
    } catch (CompletionException failure) {
      throw wording.error(ErrorCode.STORE_UNAVAILABLE, failure.getCause());
    }
  }
}
