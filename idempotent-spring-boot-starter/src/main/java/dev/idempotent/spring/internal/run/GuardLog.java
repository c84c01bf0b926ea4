package dev.idempotent.spring.internal.run;

import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.GuardListener;
import dev.idempotent.internal.guard.Outcome;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Logs what the guard does, at a bounded rate: a retry storm or an outage must not flood the log.
 */
final class GuardLog implements GuardListener {

  private static final Log LOG = LogFactory.getLog("dev.idempotent");

  private final LogThrottle duplicates = new LogThrottle(LOG::info);
  private final LogThrottle unknown = new LogThrottle(LOG::warn);
  private final LogThrottle unguarded = new LogThrottle(LOG::warn);
  private final LogThrottle lost = new LogThrottle(LOG::error);
  private final LogThrottle storeFailures = new LogThrottle(LOG::warn);

  @Override
  public void endedUnusually(Call call, Outcome outcome) {
    switch (outcome) {
      case STORE_UNAVAILABLE -> {}
      case UNGUARDED -> {
        String ran = call.operation().isRecorded() ? "Ran under its row alone" : "Ran unguarded";
        unguarded.log(() -> ran + ", since the store is down: " + call.key());
      }
      case ABANDONED, OUTCOME_UNKNOWN ->
          unknown.log(
              () ->
                  "Outcome unknown; check whether the work was done, then free the key: "
                      + call.key());
      default -> duplicates.log(() -> "Duplicate (" + outcome.label() + "): " + call.key());
    }
  }

  @Override
  public void claimLost(Call call) {
    String risk = call.operation().isRecorded() ? "only its row guards it" : "a duplicate may run";
    lost.log(() -> "The key was lost before its call was recorded, so " + risk + ": " + call.key());
  }

  @Override
  public void storeCalled(String command, long nanos, @Nullable Throwable failure) {
    if (failure != null) {
      storeFailures.log(() -> "The store failed at " + command + ": " + failure);
    }
  }
}
