package dev.idempotent.internal.guard;

import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.function.Predicate;

/** Looks through an exception to its causes. */
public final class Causes {

  /** Causes can form a cycle. */
  private static final int MAX_DEPTH = 100;

  private Causes() {}

  /** Returns what was thrown, without the wrapper that a dependent future adds. */
  public static Throwable unwrap(Throwable failure) {
    return failure instanceof CompletionException && failure.getCause() != null
        ? failure.getCause()
        : failure;
  }

  static boolean match(Throwable failure, List<Class<? extends Throwable>> types) {
    return match(failure, cause -> types.stream().anyMatch(type -> type.isInstance(cause)));
  }

  static boolean match(Throwable failure, Predicate<Throwable> wanted) {
    Throwable link = failure;
    for (int depth = 0; link != null && depth < MAX_DEPTH; depth++) {
      if (wanted.test(link)) {
        return true;
      }
      // What made a nested guard refuse says nothing about this call's key.
      link = ErrorCode.isRefusal(link) ? null : link.getCause();
    }
    return false;
  }
}
