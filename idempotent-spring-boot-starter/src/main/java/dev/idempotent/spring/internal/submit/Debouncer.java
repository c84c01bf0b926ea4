package dev.idempotent.spring.internal.submit;

import dev.idempotent.internal.guard.ErrorCode;
import dev.idempotent.internal.guard.Keys;
import dev.idempotent.internal.guard.Operation;
import dev.idempotent.internal.guard.Wording;
import dev.idempotent.spring.CallContext;
import dev.idempotent.spring.internal.key.UnusableKeyException;
import dev.idempotent.spring.internal.run.GuardKit;
import dev.idempotent.spring.internal.run.MethodCalls.KeySource;
import dev.idempotent.store.Change;
import dev.idempotent.store.IdempotencyStore;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/**
 * Each call drops the burst's key, claims it, waits, and runs if the key is still its own. However
 * calls interleave, the first claim after the last drop is the only one that survives.
 */
record Debouncer(GuardKit kit, Operation operation, Duration window, KeySource keys)
    implements MethodInterceptor {

  /** A claim outlives its window by this much, so that a pause does not lose the last call. */
  private static final Duration GRACE = Duration.ofMinutes(1);

  private static final SecureRandom OWNERS = new SecureRandom();

  @Override
  public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
    CallContext context = kit.contexts().current();
    Wording wording = kit.wordings().of(context, "");
    String key;
    try {
      key = keys.key(invocation.getArguments(), context);
    } catch (UnusableKeyException unusable) {
      throw unusable.worded(wording);
    }
    String storeKey = kit.keys().of(context, wording, Keys.part(operation.name()), key);
    try {
      if (!staysLast(storeKey)) {
        throw wording.error(ErrorCode.SUPERSEDED, null);
      }
    } catch (CompletionException storeDown) {
      if (!operation.proceedOnStoreFailure()) {
        throw wording.error(ErrorCode.STORE_UNAVAILABLE, storeDown.getCause());
      }
    }
    return invocation.proceed();
  }

  private boolean staysLast(String key) {
    IdempotencyStore store = kit.guard().store();
    long owner = OWNERS.nextLong();
    store.remove(key).join();
    if (store.claim(key, owner, window.plus(GRACE)).join().isPresent()) {
      return false;
    }
    // Like the guard's own waits, and unlike a sleep, this is not cut short by an interrupt.
    new CompletableFuture<>().completeOnTimeout(key, window.toNanos(), TimeUnit.NANOSECONDS).join();
    // Unlike a release, a completion that is sent twice gets the same answer.
    Duration untilAnswered = kit.settings().properties().storeTimeout();
    return store.update(Change.complete(key, owner, untilAnswered, new byte[0])).join();
  }
}
