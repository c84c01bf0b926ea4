package dev.idempotent.store;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What a holder does to its key: renew, complete, abandon or release it.
 *
 * @param key the key
 * @param owner the holder's token
 * @param state the state to leave the key in, or null to delete it
 * @param ttl how long the key lives from now
 * @param result what to store with the key, or empty; not to be modified
 */
@SuppressWarnings("ArrayRecordComponent") // Results can be large, so they are not copied.
public record Change(String key, long owner, @Nullable State state, Duration ttl, byte[] result) {

  private static final byte[] NO_RESULT = {};

  /** Keeps the key running for another {@code hold}. */
  public static Change renew(String key, long owner, Duration hold) {
    return new Change(key, owner, State.RUNNING, hold, NO_RESULT);
  }

  /** Marks the key done. */
  public static Change complete(String key, long owner, Duration ttl, byte[] result) {
    return new Change(key, owner, State.DONE, ttl, result);
  }

  /** Marks the key's outcome unknown. */
  public static Change abandon(String key, long owner, Duration ttl) {
    return new Change(key, owner, State.UNKNOWN, ttl, NO_RESULT);
  }

  /** Frees the key. */
  public static Change release(String key, long owner) {
    return new Change(key, owner, null, Duration.ZERO, NO_RESULT);
  }
}
