package dev.idempotent.spring.internal.submit;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.Causes;
import dev.idempotent.internal.guard.ErrorCode;
import dev.idempotent.spring.internal.policy.Policy;
import dev.idempotent.spring.internal.run.Calls;
import dev.idempotent.spring.internal.run.Front;
import dev.idempotent.spring.internal.run.GuardedInvocation;
import dev.idempotent.spring.internal.run.Origin;
import dev.idempotent.spring.internal.run.Publishers;
import dev.idempotent.spring.internal.run.Reply;
import dev.idempotent.store.Change;
import dev.idempotent.store.IdempotencyStore;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Applies {@code @Debounce} with the bare store. Each call drops the burst's key, claims it, waits,
 * and runs if the key is still its own. However calls interleave, the first claim after the last
 * drop is the only one that survives.
 */
record Debouncer(IdempotencyStore store, Duration storeTimeout, Calls calls) implements Front.Step {
  /** A claim outlives its window by this much, so that a pause does not lose the last call. */
  private static final Duration GRACE = Duration.ofMinutes(1);

  private static final SecureRandom OWNERS = new SecureRandom();

  @Override
  public @Nullable Object invoke(GuardedInvocation invocation) throws Throwable {
    if (invocation.policy().kind().isReactive()) {
      return Publishers.after(invocation, calls, origin -> turnOf(invocation, origin));
    }
    // Like the guard's own waits, and unlike a sleep, this is not cut short by an interrupt.
    turnOf(invocation, calls.origin()).join().run();
    return invocation.proceed(null);
  }

  /**
   * Waits, and gives a check that throws unless the call may run. That is for the caller's thread.
   */
  private CompletableFuture<Runnable> turnOf(GuardedInvocation invocation, Origin origin) {
    Policy policy = invocation.policy();
    Call call = requireNonNull(calls.of(invocation, origin, "", Reply.NONE));
    return staysLast(call.key(), policy.window())
        .handle(
            (last, storeDown) ->
                () -> {
                  if (storeDown != null && !policy.operation().proceedOnStoreFailure()) {
                    throw call.wording()
                        .error(ErrorCode.STORE_UNAVAILABLE, Causes.unwrap(storeDown));
                  }
                  if (storeDown == null && !last) {
                    throw call.wording().error(ErrorCode.SUPERSEDED, null);
                  }
                });
  }

  private CompletableFuture<Boolean> staysLast(String key, Duration window) {
    long owner = OWNERS.nextLong();
    return store
        .remove(key)
        .thenCompose(removed -> store.claim(key, owner, window.plus(GRACE)))
        .thenCompose(
            other ->
                other.isPresent()
                    ? completedFuture(false)
                    : new CompletableFuture<>()
                        .completeOnTimeout(key, window.toNanos(), TimeUnit.NANOSECONDS)
                        // Unlike a release, a completion that is sent twice gets the same answer.
                        .thenCompose(
                            over ->
                                store.update(
                                    Change.complete(key, owner, storeTimeout, new byte[0]))));
  }
}
