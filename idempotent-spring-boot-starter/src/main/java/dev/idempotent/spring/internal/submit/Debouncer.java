package dev.idempotent.spring.internal.submit;

import static java.util.Objects.requireNonNull;

import dev.idempotent.IdempotencyException;
import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.ErrorCode;
import dev.idempotent.spring.internal.policy.Policy;
import dev.idempotent.spring.internal.run.Calls;
import dev.idempotent.spring.internal.run.Front;
import dev.idempotent.spring.internal.run.GuardedInvocation;
import dev.idempotent.spring.internal.run.Reply;
import dev.idempotent.store.Change;
import dev.idempotent.store.IdempotencyStore;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Applies {@code @Debounce} on the caller's thread, with the bare store. Each call drops the
 * burst's key, claims it, waits, and runs if the key is still its own. However calls interleave,
 * the first claim after the last drop is the only one that survives.
 */
record Debouncer(IdempotencyStore store, Duration storeTimeout, Calls calls) implements Front.Step {
  /** A claim outlives its window by this much, so that a pause does not lose the last call. */
  private static final Duration GRACE = Duration.ofMinutes(1);

  private static final SecureRandom OWNERS = new SecureRandom();

  @Override
  public @Nullable Object invoke(GuardedInvocation invocation) throws Throwable {
    Policy policy = invocation.policy();
    Call call = requireNonNull(calls.of(invocation, calls.origin(), "", Reply.NONE));
    boolean last;
    try {
      last = staysLast(call.key(), policy.window());
    } catch (IdempotencyException storeDown) {
      if (!policy.operation().proceedOnStoreFailure()) {
        throw storeDown;
      }
      last = true;
    }
    if (!last) {
      throw call.wording().error(ErrorCode.SUPERSEDED, null);
    }
    return invocation.proceed(null);
  }

  private boolean staysLast(String key, Duration window) {
    long owner = OWNERS.nextLong();
    calls.await(store.remove(key));
    if (calls.await(store.claim(key, owner, window.plus(GRACE))).isPresent()) {
      return false;
    }
    // Like the guard's own waits, and unlike a sleep, this is not cut short by an interrupt.
    new CompletableFuture<>().completeOnTimeout(key, window.toNanos(), TimeUnit.NANOSECONDS).join();
    // Unlike a release, a completion that is sent twice gets the same answer.
    return calls.await(store.update(Change.complete(key, owner, storeTimeout, new byte[0])));
  }
}
