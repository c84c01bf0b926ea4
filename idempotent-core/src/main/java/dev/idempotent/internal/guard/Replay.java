package dev.idempotent.internal.guard;

import org.jspecify.annotations.Nullable;

/**
 * How a call's result is kept for its duplicates.
 *
 * @param caller who asks; nobody else gets the result. Stored as a hash.
 * @param request what is asked; another request under the same key is refused. Stored as a hash.
 * @param codec turns the result into bytes and back
 * @param shared whether other callers get the result after all
 */
public record Replay(String caller, String request, Codec codec, boolean shared) {

  /** The request of a call that compares none. No fingerprint looks like it. */
  public static final String ANY_REQUEST = "*";

  /** For a call whose receipt only says who asked for what. */
  public static final Codec NO_RESULT =
      new Codec() {
        @Override
        public byte @Nullable [] encode(@Nullable Object result) {
          return null;
        }

        @Override
        public @Nullable Object decode(byte[] stored) {
          throw new IllegalStateException("This operation replays no result");
        }
      };

  /** Turns one call's result into bytes and back. */
  public interface Codec {
    /** Returns the bytes, or null if the result is too large to keep. */
    byte @Nullable [] encode(@Nullable Object result) throws Exception;

    /** Returns the result again, or throws {@code key_reused} if it is another request's. */
    @Nullable Object decode(byte[] stored) throws Exception;
  }
}
