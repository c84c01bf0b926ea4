package dev.idempotent.internal.guard;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * How the work of a call ended, as whoever ran it saw that.
 *
 * @param result what the work returned, or null
 * @param failure what the work threw, or null
 * @param stored gives what a replay gets, or null if there is nothing to replay
 */
public record Ending(
    Kind kind,
    @Nullable Object result,
    @Nullable Throwable failure,
    @Nullable Supplier<@Nullable Object> stored) {

  /** The work never started, so its key is freed. */
  public static final Ending NEVER_STARTED = new Ending(Kind.NEVER_STARTED, null, null, null);

  /** Nobody will see the work end, so its key stays as {@code outcome_unknown}. */
  public static final Ending UNSEEN = new Ending(Kind.UNSEEN, null, null, null);

  public static Ending returned(@Nullable Object result) {
    return new Ending(Kind.RETURNED, result, null, () -> result);
  }

  public static Ending threw(Throwable failure) {
    return new Ending(Kind.THREW, null, failure, null);
  }

  /** The work was done, and then threw because the caller was no longer there for its answer. */
  public static Ending undelivered(Throwable failure) {
    return new Ending(Kind.UNDELIVERED, null, failure, null);
  }

  /** Returns the ending of a future, from the arguments of its {@code whenComplete}. */
  public static Ending of(@Nullable Object result, @Nullable Throwable failure) {
    return failure == null ? returned(result) : threw(Causes.unwrap(failure));
  }

  /** Returns a copy whose replays get something other than the result, such as a response. */
  public Ending storing(Supplier<@Nullable Object> other) {
    return new Ending(kind, result, failure, other);
  }

  public boolean hasReturned() {
    return kind == Kind.RETURNED;
  }

  /** Returns or throws what the work did. */
  @Nullable Object get() throws Throwable {
    if (failure != null) {
      throw failure;
    }
    return result;
  }

  enum Kind {
    RETURNED,
    THREW,
    UNDELIVERED,
    NEVER_STARTED,
    UNSEEN
  }
}
