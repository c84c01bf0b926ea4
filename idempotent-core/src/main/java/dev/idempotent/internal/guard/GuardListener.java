package dev.idempotent.internal.guard;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Watches the guard. Methods must be quick, since they may run on a store's or the timer's thread.
 */
public interface GuardListener {

  /** Called on the caller's thread; returns what is told, once, how the call ended. */
  default Consumer<Outcome> started(Call call) {
    return outcome -> {};
  }

  /** The call's key expired or was dropped while it ran, so a duplicate could have run too. */
  default void claimLost(Call call) {}

  /** A store operation ended: {@code claim}, {@code update}, {@code find} or {@code remove}. */
  default void storeCalled(String command, long nanos, @Nullable Throwable failure) {}
}
