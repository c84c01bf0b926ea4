package dev.idempotent.spring.endings;

import static dev.idempotent.spring.endings.Patience.poll;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.idempotent.IdempotencyException;
import java.util.concurrent.Callable;
import java.util.function.IntSupplier;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** What has become of a key, as a retry finds it. */
enum Fate {
  /** The retry is replayed, skipped or refused as a duplicate. */
  DONE,
  /** The retry runs. */
  FREE,
  /** The retry gets {@code outcome_unknown}. */
  UNKNOWN,
  /** Retries get {@code request_in_progress} although the work is over. Never a right fate. */
  STUCK;

  /** The answer to a call that was not refused. A refusal's answer is its code. */
  static final String ACCEPTED = "accepted";

  /** Retries work that has run once, for as long as the answer says to. */
  static Fate of(Callable<String> retry, IntSupplier runs) {
    assertThat(runs.getAsInt()).as("runs before the retry").isOne();
    String answer = poll(retry, code -> !code.equals("request_in_progress"));
    if (runs.getAsInt() > 1) {
      assertThat(answer).as("the answer to a retry that ran").isEqualTo(ACCEPTED);
      return FREE;
    }
    return switch (answer) {
      case ACCEPTED, "duplicate_request", "result_unavailable" -> DONE;
      case "outcome_unknown" -> UNKNOWN;
      case "request_in_progress" -> STUCK;
      default -> throw new AssertionError("The retry did not run, and was answered " + answer);
    };
  }

  /** The same, for a method that counts its {@link Runs}. */
  static Fate of(String id, ThrowingCallable retry) {
    return of(() -> answerTo(retry), () -> Runs.count(id));
  }

  /** Returns {@link #ACCEPTED} or the code of a refusal. Any other exception fails the test. */
  static String answerTo(ThrowingCallable call) {
    Throwable thrown = catchThrowable(call);
    if (thrown == null) {
      return ACCEPTED;
    }
    for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
      if (cause instanceof IdempotencyException refusal) {
        return refusal.getCode();
      }
    }
    throw new AssertionError("The call failed with " + thrown, thrown);
  }
}
