package dev.idempotent.internal.guard;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Watches the guard. It is never called on the timer's thread or a store's, so a slow listener
 * holds up only the call that it is told about, or other news.
 */
public interface GuardListener {

  /** A call has ended in another way than {@code COMPLETED} or {@code RELEASED}. */
  default void endedUnusually(Call call, Outcome outcome) {}

  /** The call's key expired or was dropped while it ran, so a duplicate could have run too. */
  default void claimLost(Call call) {}

  /** A store operation ended: {@code claim}, {@code update}, {@code find} or {@code remove}. */
  default void storeCalled(String command, long nanos, @Nullable Throwable failure) {}

  /** A listener that also hears of the calls that go well, and so costs each of them some time. */
  interface OfEveryCall extends GuardListener {

    /** Called on the caller's thread; returns what is told, once, how the call ended. */
    Consumer<Outcome> started(Call call);
  }
}
