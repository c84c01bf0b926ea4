package dev.idempotent.spring.internal.redis;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.idempotent.store.Entry;
import dev.idempotent.store.State;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The stored value: {@code 1:<R, D or U>:<owner, 16 hex digits>}, where 1 is the format's version.
 * A running key goes on with {@code :<its hold in ms>}, a done one with {@code :<result>} if any.
 */
final class Values {

  private static final int HEAD_LENGTH = 20;
  private static final Pattern HEAD = Pattern.compile("1:[RDU]:[0-9a-f]{16}");
  private static final byte[] NONE = {};

  private Values() {}

  static byte[] head(State state, long owner) {
    return ("1:" + state.name().charAt(0) + ":" + HexFormat.of().toHexDigits(owner))
        .getBytes(US_ASCII);
  }

  static byte[] of(State state, long owner, Duration ttl, byte[] result) {
    byte[] head = head(state, owner);
    byte[] tail = state == State.RUNNING ? millis(ttl) : result;
    return tail.length == 0
        ? head
        : ByteBuffer.allocate(HEAD_LENGTH + 1 + tail.length)
            .put(head)
            .put((byte) ':')
            .put(tail)
            .array();
  }

  static byte[] millis(Duration duration) {
    return Long.toString(duration.toMillis()).getBytes(US_ASCII);
  }

  /** Reads a value without the ttl that tells when a running holder last renewed. */
  static Entry entry(byte[] value) {
    return entry(value, 0, Long.MAX_VALUE);
  }

  /** Reads a script's reply: {@code <PTTL>:<value>}, or null for a free key. */
  static Optional<Entry> found(byte @Nullable [] reply) {
    if (reply == null) {
      return Optional.empty();
    }
    int colon = 0;
    while (reply[colon] != ':') {
      colon++;
    }
    return Optional.of(
        entry(reply, colon + 1, Long.parseLong(new String(reply, 0, colon, US_ASCII))));
  }

  private static Entry entry(byte[] bytes, int start, long millisLeft) {
    String head = new String(bytes, start, Math.min(HEAD_LENGTH, bytes.length - start), US_ASCII);
    if (!HEAD.matcher(head).matches()) {
      // Another program's value, or a later version's: in doubt, nothing runs twice.
      return new Entry(State.UNKNOWN, 0, Duration.ZERO, NONE);
    }
    long owner = HexFormat.fromHexDigitsToLong(head, 4, HEAD_LENGTH);
    byte[] tail =
        Arrays.copyOfRange(bytes, Math.min(start + HEAD_LENGTH + 1, bytes.length), bytes.length);
    if (head.charAt(2) != 'R') {
      return new Entry(
          head.charAt(2) == 'D' ? State.DONE : State.UNKNOWN, owner, Duration.ZERO, tail);
    }
    // Each renewal sets the ttl back to the hold, so the difference is the time since then.
    long silence = Long.parseLong(new String(tail, US_ASCII)) - millisLeft;
    return new Entry(State.RUNNING, owner, Duration.ofMillis(Math.max(0, silence)), NONE);
  }
}
