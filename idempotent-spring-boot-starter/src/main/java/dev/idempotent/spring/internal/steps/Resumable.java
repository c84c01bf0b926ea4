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
    if (reported.size() < 1000 && reported.add(text)) {
      LogFactory.getLog(Resumable.class)
          .error(text + " The first such key is " + call.key(), cause);
    }
    return call.wording()
        .error(ErrorCode.RESULT_UNAVAILABLE, new IllegalStateException(text, cause));
  }
}
