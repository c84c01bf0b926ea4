package dev.idempotent.internal.guard;

import dev.idempotent.store.Entry;
import java.util.Optional;

/**
 * Another name under which a call may be known: the one that the first release gave it, or the one
 * that it had before its caller had a session. Most calls have none.
 *
 * @param key the whole key. If it is the call's own, only the receipt differs.
 * @param caller the caller in its receipt
 * @param request the request in its receipt
 */
public record FormerKey(String key, String caller, String request, Kind kind) {

  /** Starts the owner token of a former key that we hold. The first release's tokens are random. */
  private static final long MARK = 0xF0E3E2CL << 36;

  private static final long RANDOM_BITS = (1L << 36) - 1;

  /** Returns this key as one that different calls share. */
  public FormerKey shared() {
    return kind == Kind.SAME ? new FormerKey(key, caller, request, Kind.SHARED) : this;
  }

  static long marked(long owner) {
    return MARK | (owner & RANDOM_BITS);
  }

  /** Returns what a holder of this key means for the call: empty if it is some other call. */
  public Optional<Entry> meaningOf(Entry holder) {
    if (kind != Kind.SHARED) {
      return Optional.of(holder);
    }
    return holder.owner() == marked(holder.owner())
        ? Optional.empty()
        : Optional.of(new Entry(holder.state(), holder.owner(), holder.silence(), Receipt.NONE));
  }

  /** How a former key is honoured. */
  public enum Kind {
    /**
     * It stands for this call alone. It is held beside the call's own, for old instances to see.
     */
    SAME,
    /**
     * Different calls share it. It is held too, but refuses a call only where an old instance wrote
     * it, and never hands out a result.
     */
    SHARED,
    /** It is only looked up. */
    UNWRITTEN
  }
}
