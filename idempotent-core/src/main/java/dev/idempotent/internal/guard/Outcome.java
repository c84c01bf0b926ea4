package dev.idempotent.internal.guard;

import java.util.Locale;

/** How a call ended. */
public enum Outcome {
  /** It ran and succeeded. */
  COMPLETED,
  /** It ran, and its key was freed for a retry. */
  RELEASED,
  /** It ran, and its key was kept because nobody knows whether the work was done. */
  ABANDONED,
  /** It ran without a claim, since the store was down. */
  UNGUARDED,
  /** It got the first call's result. */
  REPLAYED,
  /** It was already done, and returned quietly. */
  SKIPPED,
  /** It was refused as already done. */
  DUPLICATE_REQUEST,
  /** It was refused since the first call is running. */
  REQUEST_IN_PROGRESS,
  /** It was refused since the first call's outcome is unknown. */
  OUTCOME_UNKNOWN,
  /** It was already done, but there is no result to replay. */
  RESULT_UNAVAILABLE,
  /** It asked for the replay of a different request. */
  KEY_REUSED,
  /** It was refused since the store was down. */
  STORE_UNAVAILABLE;

  private final String label = name().toLowerCase(Locale.ROOT);

  /** Returns the name that meters, events and logs show. */
  public String label() {
    return label;
  }
}
