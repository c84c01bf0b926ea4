package dev.idempotent.store;

/** How far the call that holds a key has come. */
public enum State {
  /** It has not ended, as far as the store knows. */
  RUNNING,
  /** It succeeded. */
  DONE,
  /** It ended, and nobody knows whether its work was done. */
  UNKNOWN
}
