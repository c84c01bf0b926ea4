package dev.idempotent;

/** What a call gets when its key is taken. */
public enum OnDuplicate {
  /** {@link #SKIP} on a message listener, else {@link #REJECT}. */
  DEFAULT,
  /** A {@link DuplicateRequestException}. */
  REJECT,
  /** A quiet return once the first call is done; until then an exception. For void methods. */
  SKIP,
  /** The first call's result, if the caller and the arguments are the same. */
  REPLAY
}
