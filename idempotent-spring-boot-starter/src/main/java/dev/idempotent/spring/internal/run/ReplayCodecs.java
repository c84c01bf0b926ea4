package dev.idempotent.spring.internal.run;

import dev.idempotent.internal.guard.Replay;
import org.springframework.core.ResolvableType;

/** The stored form of method results, behind {@code onDuplicate = REPLAY}. */
@FunctionalInterface
public interface ReplayCodecs {

  /**
   * Returns the codec for a declared type; an {@link IllegalArgumentException} refuses the type.
   */
  Replay.Codec of(ResolvableType resultType);
}
