package dev.idempotent.spring.internal.method;

import dev.idempotent.IdempotentOperation;
import dev.idempotent.internal.guard.Answer;
import dev.idempotent.internal.guard.Ending;
import dev.idempotent.internal.guard.Outcome;
import dev.idempotent.spring.internal.run.Batch;
import dev.idempotent.spring.internal.run.BlockWork;
import dev.idempotent.spring.internal.tx.ThreadTransaction;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One call of {@code runEach}, from the claims of its items to what its caller gets. */
final class BlockBatch {
  /** The store has to claim them all within one time-out. */
  static final int MAX_ITEMS = 10_000;

  private BlockBatch() {}

  /** Returns the items that the action got. The batch has a call for each item. */
  static <T> List<T> run(
      Batch batch, List<T> items, BlockWork work, IdempotentOperation.BatchAction<T, ?> action)
      throws Throwable {
    // The refusal would undo the work. Two batches that each held a part would do so for ever.
    boolean inVain =
        ThreadTransaction.CURRENT.isActive()
            && answers(batch, items).anyMatch(BlockBatch::isUndecided);
    Ending ending =
        inVain || batch.open().isEmpty()
            ? Ending.NEVER_STARTED
            : attempt(batch, items, work, action);
    List<T> ran = open(batch, items);
    batch.end(position -> ending).join();

    Throwable failure = ending.failure();
    // What a retry can mend is told first, so that the retry comes.
    Answer refusal =
        failure != null
            ? null
            : answers(batch, items)
                .filter(BlockBatch::isUndecided)
                .min(Comparator.comparing(answer -> answer.outcome() == Outcome.OUTCOME_UNKNOWN))
                .orElse(null);
    answers(batch, items).filter(answer -> !answer.equals(refusal)).forEach(Answer::report);
    if (failure != null) {
      throw failure;
    }
    if (refusal != null) {
      refusal.get();
    }
    return ran;
  }

  private static <T> Ending attempt(
      Batch batch, List<T> items, BlockWork work, IdempotentOperation.BatchAction<T, ?> action) {
    try {
      work.run(
          batch,
          () -> {
            action.run(open(batch, items));
            return null;
          });
      return Ending.returned(null);
    } catch (Throwable failure) {
      return Ending.threw(failure);
    }
  }

  private static <T> List<T> open(Batch batch, List<T> items) {
    return batch.open().stream().map(items::get).toList();
  }

  private static Stream<Answer> answers(Batch batch, List<?> items) {
    return IntStream.range(0, items.size()).mapToObj(batch::answer).filter(Objects::nonNull);
  }

  private static boolean isUndecided(Answer answer) {
    return switch (answer.outcome()) {
      case REQUEST_IN_PROGRESS, OUTCOME_UNKNOWN, STORE_UNAVAILABLE -> true;
      default -> false;
    };
  }
}
