package dev.idempotent.faults;

/**
 * A fault in which Redis may have lost keys. Times are in milliseconds of the machine's clock.
 *
 * @param keptBefore what was written before this is known to have survived
 * @param start when the fault began
 * @param end from when on Redis kept its data again
 */
record DataLoss(Cause cause, long keptBefore, long start, long end) {

  /** Returns whether the first run's claim may have been lost by the time of the second. */
  boolean explains(Checker.Run first, Checker.Run second) {
    // A claim is written between its request's sending and its work.
    return first.ranAt() >= keptBefore && first.sentAt() <= end && second.ranAt() >= start;
  }

  enum Cause {
    FAILOVER,
    EMPTY_RESTART
  }
}
