package dev.idempotent.spring.internal.run;

import dev.idempotent.internal.guard.Claim;
import dev.idempotent.internal.guard.Guard;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** A method that returns a {@link Callable}. */
public final class CallableStyle extends HolderStyle<Callable<?>> {

  public CallableStyle() {
    super(Callable.class);
  }

  @Override
  Callable<?> holding(@Nullable Object result) {
    return () -> result;
  }

  @Override
  Callable<?> follow(Callable<?> work, Claim claim, Guard guard) {
    return new GuardedCallable(work, claim, guard);
  }
}
