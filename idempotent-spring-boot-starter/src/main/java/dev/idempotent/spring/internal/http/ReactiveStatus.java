package dev.idempotent.spring.internal.http;

import dev.idempotent.spring.internal.run.Reply;
import org.jspecify.annotations.Nullable;

/**
 * What a WebFlux response's status says of the work, as the {@link ReactiveHandlerRun} learns it.
 * The claim keeps this, so it must not refer to the response, and through that to the work.
 */
final class ReactiveStatus implements Reply {
  volatile boolean setByHandlerToError;
  volatile boolean inReplayOn;

  @Override
  public boolean reportsFailure() {
    return setByHandlerToError;
  }

  @Override
  public boolean isFinal(@Nullable Object result) {
    return inReplayOn;
  }
}
