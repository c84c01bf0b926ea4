package dev.idempotent.internal.guard;

/**
 * One thing that has been learnt about a running call. A {@link Claim} collects facts and never
 * drops one, so the order in which they arrive makes no difference to the key's {@link Fate}.
 */
public enum Fact {
  /** The work came to its end: it returned, or only the delivery of its answer failed. */
  RETURNED,
  /** What it returned stands for a failure, such as a response of 400 or above. */
  RETURNED_FAILURE,
  /** It threw an exception that says the work had been done before. */
  ALREADY_DONE,
  /** It threw a {@code keepOn} exception, or its end will never be seen. */
  MAY_HAVE_HAPPENED,
  /** It threw, and that error is the answer that retries are to get. */
  ERROR_IS_FINAL,

  /** The transaction that the work ran in committed after the work had returned. */
  COMMITTED,
  /** An attempt of the work was rolled back. Advice around the transaction may start another. */
  ROLLED_BACK,
  /** An attempt returned and was not rolled back, though its work has yet to commit or to end. */
  JOINED,
  /** The caller's transaction was rolled back, and the work's writes with it. */
  CALLER_ROLLED_BACK,
  /** The transaction that the work ran in ended without saying how, or undid only a part of it. */
  IN_DOUBT,
  /** Some commit that was made during the call got no answer. */
  COMMIT_LOST,

  /** The database has a record of an earlier call that succeeded, so the work was left out. */
  FOUND_DONE,
  /** The same, for an earlier call whose outcome is unknown. */
  FOUND_UNKNOWN,
  /** The same, for a call that has not committed yet. */
  FOUND_RUNNING
}
