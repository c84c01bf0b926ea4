package dev.idempotent.spring.internal.steps;

import dev.idempotent.IdempotencyException;
import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.Claim;
import dev.idempotent.internal.guard.ErrorCode;
import dev.idempotent.internal.guard.Operation;
import java.util.Set;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;

/** All that the attempts of one resumable operation share. */
record Resumable(
    Operation operation, StepDatabase database, StepResults results, Set<String> reported) {

  /** Begins an attempt of the call that is on record under this key. */
  Attempt begin(Claim claim, String key) {
    Call call = claim.call();
    database.requireIdle();
    History history;
    try {
      history = new History(call, key, database);
    } catch (DataAccessException unreachable) {
      throw call.wording().error(ErrorCode.STORE_UNAVAILABLE, unreachable);
    }
    Attempt attempt = new Attempt(this, call, history);
    history.obstacle().ifPresentOrElse(claim::found, () -> claim.copyReceiptTo(attempt::answer));
    return attempt;
  }

  /** Returns the refusal of an attempt that cannot go on, and logs each reason once. */
  IdempotencyException stuck(Call call, String reasonAndFix, @Nullable Throwable cause) {
    String text = "The operation " + operation.name() + " cannot go on: " + reasonAndFix;
    if (isNew(text)) {
      LogFactory.getLog(Resumable.class)
          .error(text + " The first such key is " + call.key(), cause);
    }
    return call.wording()
        .error(ErrorCode.RESULT_UNAVAILABLE, new IllegalStateException(text, cause));
  }

  /** Logs, once for each step, that an operation has ended without it. */
  void endedWithout(String step, String key) {
    String text =
        "The operation "
            + operation.name()
            + " has finished although its remote step "
            + step
            + " threw or still runs. What the other service did is not on record, and nothing will ask again. Let the exception out, or if the step is optional, catch it inside the step.";
    if (isNew(text)) {
      LogFactory.getLog(Resumable.class).warn(text + " The first such key is " + key);
    }
  }

  private boolean isNew(String text) {
    return reported.size() < 1000 && reported.add(text);
  }
}
