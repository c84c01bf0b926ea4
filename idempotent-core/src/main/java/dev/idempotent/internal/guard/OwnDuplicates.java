package dev.idempotent.internal.guard;

import dev.idempotent.DuplicateRequestException;
import java.util.Map;
import java.util.WeakHashMap;

/**
 * Decides whose a {@link DuplicateRequestException} of the application's is. It completes the key
 * of the innermost guarded call that it leaves, and is a plain failure to the calls around that.
 *
 * <p>An inner call may run on any thread, so it is known only by having begun later. When two calls
 * overlap and throw one shared constant, the earlier can take the later for its inner call. Its key
 * is then freed, and its retry finds out again that the work is done.
 */
final class OwnDuplicates {

  /** For each exception, the number of the latest call that took it. */
  private static final Map<Throwable, Long> TAKEN = new WeakHashMap<>();

  private OwnDuplicates() {}

  /** Returns whether the exception says that the work of the call of this number was done. */
  static boolean take(Throwable failure, long number) {
    if (!(failure instanceof DuplicateRequestException) || ErrorCode.isRefusal(failure)) {
      return false;
    }
    synchronized (TAKEN) {
      return TAKEN.merge(failure, number, Math::max) == number;
    }
  }
}
