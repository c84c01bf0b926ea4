package dev.idempotent.internal.guard;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What is stored with a key that can be replayed: {@code 1:<caller hash>:<request hash>}, then
 * {@code :<body>} if the result was kept. The 1 is the format's version.
 *
 * @param copies the former keys that hold the body too, so that it can be erased there. If there
 *     are any, the last colon gives way to a plus sign, each key after a line feed, and a zero
 *     byte.
 */
@SuppressWarnings("ArrayRecordComponent") // Bodies can be large, so they are not copied.
public record Receipt(String caller, String request, List<String> copies, byte @Nullable [] body) {
  static final byte[] NONE = {};

  private static final String VERSION = "1";
  private static final int HEAD_LENGTH = VERSION.length() + 2 * (1 + Hash.LENGTH);

  Receipt(String caller, String request, byte @Nullable [] body) {
    this(caller, request, List.of(), body);
  }

  /** Returns null if there is no receipt, or one of a later version. */
  static @Nullable Receipt parse(byte[] stored) {
    String[] head =
        new String(stored, 0, Math.min(stored.length, HEAD_LENGTH), US_ASCII).split(":", -1);
    if (head.length != 3 || !head[0].equals(VERSION)) {
      return null;
    }
    int end = HEAD_LENGTH;
    List<String> copies = List.of();
    if (end < stored.length && stored[end] == '+') {
      while (end < stored.length && stored[end] != 0) {
        end++;
      }
      copies = new String(stored, HEAD_LENGTH, end - HEAD_LENGTH, UTF_8).lines().skip(1).toList();
    }
    byte[] body = end < stored.length ? Arrays.copyOfRange(stored, end + 1, stored.length) : null;
    return new Receipt(head[1], head[2], copies, body);
  }

  /** Returns whether a stored receipt holds a result, or is of a later version and may. */
  public static boolean hasBody(byte[] stored) {
    return withoutBody(stored).length < stored.length;
  }

  /** Returns what still tells a retry from another request once the result is gone. */
  public static byte[] withoutBody(byte[] stored) {
    byte[] head = Arrays.copyOf(stored, Math.min(stored.length, HEAD_LENGTH));
    return parse(head) == null ? NONE : head;
  }

  Receipt issuedTo(FormerKey former) {
    return new Receipt(Hash.of(former.caller()), Hash.of(former.request()), body);
  }

  byte[] toBytes() {
    String head = String.join(":", VERSION, caller, request);
    if (body == null) {
      return head.getBytes(US_ASCII);
    }
    byte[] start =
        (head + (copies.isEmpty() ? ":" : "+\n" + String.join("\n", copies) + "\0"))
            .getBytes(UTF_8);
    return ByteBuffer.allocate(start.length + body.length).put(start).put(body).array();
  }
}
