package dev.idempotent.internal.guard;

import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.function.Predicate;
import java.util.stream.Stream;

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

  /** Returns the exception and its causes, the outermost first. */
  public static Stream<Throwable> of(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(MAX_DEPTH);
  }

  /** Returns those of them that have this type. */
  public static <T> Stream<T> ofType(Throwable failure, Class<T> type) {
    return of(failure).filter(type::isInstance).map(type::cast);
  }

  /**
   * Returns whether the exception or one of its causes is as wanted. What made a nested guard
   * refuse says nothing about this call's key, so the search does not go past a refusal.
   */
  public static boolean match(Throwable failure, Predicate<Throwable> wanted) {
    return of(failure)
        .filter(cause -> wanted.test(cause) || ErrorCode.isRefusal(cause))
        .findFirst()
        .filter(wanted)
        .isPresent();
  }
}
