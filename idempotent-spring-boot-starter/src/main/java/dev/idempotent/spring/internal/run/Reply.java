package dev.idempotent.spring.internal.run;

import dev.idempotent.spring.internal.policy.ResultKind;
import org.jspecify.annotations.Nullable;

/**
 * What the work tells its caller beside its result: an HTTP response, or a message's
 * acknowledgement. It is asked when the work has ended, on whichever thread that is.
 */
@FunctionalInterface
public interface Reply {
  Reply NONE = () -> false;

  /** Returns the response to this thread's servlet request, if there is one. */
  static Reply ofThread(ResultKind kind) {
    return Threads.servesRequest() ? ServletRequests.reply(kind) : NONE;
  }

  /** Returns whether the work has said that it failed, as with a status of 400 or above. */
  boolean reportsFailure();

  /** Returns whether the answer is to be kept although it is an error, as {@code replayOn} asks. */
  default boolean isFinal(@Nullable Object result) {
    return false;
  }

  /** Returns whether the exception only says that the caller was gone when the answer was sent. */
  default boolean brokeOff(Throwable failure) {
    return false;
  }

  /**
   * Says that the caller has stopped waiting, so that what is sent from now on is not the work's.
   */
  default void callerLeft() {}
}
