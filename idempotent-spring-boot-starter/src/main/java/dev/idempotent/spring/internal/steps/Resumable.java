package dev.idempotent.spring.internal.steps;

import dev.idempotent.IdempotencyException;
import dev.idempotent.internal.guard.Call;
import dev.idempotent.internal.guard.ErrorCode;
import dev.idempotent.internal.guard.Operation;
import dev.idempotent.spring.internal.jdbc.Operations;
import dev.idempotent.spring.internal.tx.StepTransactions;
import java.util.Set;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** All that the attempts of one resumable operation share. */
record Resumable(
    Operation operation,
    Operations records,
    StepTransactions transactions,
    StepResults results,
    Set<String> reported) {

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
