package dev.idempotent.spring.internal.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.idempotent.IdempotencyException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** How futures end. */
public final class Ends {

  private Ends() {}

  public static Throwable failureOf(Future<?> future) {
    Throwable thrown = catchThrowable(() -> future.get(60, TimeUnit.SECONDS));
    assertThat(thrown).isInstanceOf(ExecutionException.class);
    return thrown.getCause();
  }

  /** Returns the code of the error that the future ends in. */
  public static String refusalOf(Future<?> future) {
    Throwable failure = failureOf(future);
    assertThat(failure).isInstanceOf(IdempotencyException.class);
    return ((IdempotencyException) failure).getCode();
  }
}
