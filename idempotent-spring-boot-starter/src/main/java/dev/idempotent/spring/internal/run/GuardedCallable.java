package dev.idempotent.spring.internal.run;

import dev.idempotent.internal.guard.Answer;
import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.Claim;
import dev.idempotent.internal.guard.Guard;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Work that holds a claim from its creation to the end of its first run. If it is dropped unrun,
 * the key is freed. Any run after that, or after the first, needs a claim of its own.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A claim's futures never fail.
final class GuardedCallable implements Callable<@Nullable Object> {

  private final Callable<?> work;
  private final Call call;
  private final Guard guard;
  private final PendingClaim first;

  GuardedCallable(Callable<?> work, Claim claim, Guard guard) {
    this.work = work;
    this.call = claim.call();
    this.guard = guard;
    this.first = new PendingClaim(claim, Claim::release);
    if (Threads.servesRequest()) {
      CurrentRequest.onEnd(first::giveUp);
    }
  }

  @Override
  public @Nullable Object call() throws Exception {
    Answer answer = first.take().map(this::run).orElseGet(() -> guard.run(call, this::watchedWork));
    try {
      return answer.get();
    } catch (Exception | Error failure) {
      throw failure;
    } catch (Throwable undeclared) {
      throw new UndeclaredThrowableException(undeclared);
    }
  }

  private @Nullable Object watchedWork(Claim claim) throws Throwable {
    return CommitsInDoubt.watch(claim, watched -> work.call());
  }

  private Answer run(Claim claim) {
    try {
      return claim.returned(watchedWork(claim)).join();
    } catch (Throwable failure) {
      return claim.threw(failure).join();
    }
  }
}
