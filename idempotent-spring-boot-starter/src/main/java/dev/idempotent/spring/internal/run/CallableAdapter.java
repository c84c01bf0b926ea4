package dev.idempotent.spring.internal.run;

import dev.idempotent.internal.guard.Answer;
import dev.idempotent.internal.guard.Ending;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Callable}. It holds its claim to the end of its first run. If it is dropped unrun, the
 * key is freed. Any run after that, or after the first, needs a claim of its own.
 */
record CallableAdapter(Driver driver) implements ResultAdapter {
  @Override
  public Callable<?> follow(Object holder, RunningCall call) {
    PendingCall first = new PendingCall(call, Ending.NEVER_STARTED);
    call.whenDropped(first.givingUp());
    if (Threads.servesRequest()) {
      ServletRequests.onEnd(first.givingUp());
    }
    Driver.Work work = running -> running.within(((Callable<?>) holder)::call);
    return () -> {
      Answer answer =
          first
              .take()
              .map(running -> Driver.finish(running, work))
              .orElseGet(() -> driver.run(call.claim.call(), call.reply, work));
      try {
        return answer.get();
      } catch (Exception | Error failure) {
        throw failure;
      } catch (Throwable undeclared) {
        throw new UndeclaredThrowableException(undeclared);
      }
    };
  }

  @Override
  public Callable<?> holding(@Nullable Object result) {
    return () -> result;
  }
}
