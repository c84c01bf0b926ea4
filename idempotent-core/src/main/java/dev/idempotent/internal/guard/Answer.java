package dev.idempotent.internal.guard;

import dev.idempotent.IdempotencyException;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What the caller gets in the end: a result or an exception.
 *
 * <p>An answer may be made on the timer's thread or a store's, where no application code may run.
 * So all of that (decoding a replay, wording an error, telling the listeners) waits for {@link
 * #get}. Whoever has an answer calls that, {@link #report} or {@link #discard}, once.
 */
public final class Answer implements Admission {

  private final Content content;
  private final Consumer<Outcome> report;
  private final Executor reporter;
  private volatile Outcome outcome;

  Answer(Outcome outcome, Content content, Consumer<Outcome> report, Executor reporter) {
    this.outcome = outcome;
    this.content = content;
    this.report = report;
    this.reporter = reporter;
  }

  /** Returns how the call ended. A replay can still turn into a refusal in {@link #get}. */
  public Outcome outcome() {
    return outcome;
  }

  /** Returns or throws the answer, and tells the listeners on this thread. */
  public @Nullable Object get() throws Throwable {
    try {
      return content.get();
    } catch (IdempotencyException refusal) {
      if (outcome == Outcome.REPLAYED) {
        boolean reused = refusal.getCode().equals(ErrorCode.KEY_REUSED.code());
        outcome = reused ? Outcome.KEY_REUSED : Outcome.RESULT_UNAVAILABLE;
      }
      throw refusal;
    } finally {
      report.accept(outcome);
    }
  }

  /** For a caller who has the answer by other means: only tells the listeners, on this thread. */
  public void report() {
    report.accept(outcome);
  }

  /** For an answer that nobody waits for: tells the listeners later, on a thread of their own. */
  public void discard() {
    reporter.execute(this::report);
  }

  @FunctionalInterface
  interface Content {
    @Nullable Object get() throws Throwable;
  }
}
