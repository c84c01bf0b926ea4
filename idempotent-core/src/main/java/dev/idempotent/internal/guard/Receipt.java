package dev.idempotent.internal.guard;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What is stored with a key that can be replayed: {@code 1:<caller hash>:<request hash>}, then
 * {@code :<body>} if the result was kept. The 1 is the format's version.
 */
@SuppressWarnings("ArrayRecordComponent") // Bodies can be large, so they are not copied.
record Receipt(String caller, String request, byte @Nullable [] body) {

  static final byte[] NONE = {};

  private static final String VERSION = "1";
  private static final int HEAD_LENGTH = VERSION.length() + 2 * (1 + Hash.LENGTH);

  /** Returns null if there is no receipt, or one of a later version. */
  static @Nullable Receipt parse(byte[] stored) {
    String[] head =
        new String(stored, 0, Math.min(stored.length, HEAD_LENGTH), US_ASCII).split(":", -1);
    if (head.length != 3 || !head[0].equals(VERSION)) {
      return null;
    }
    byte[] body =
        stored.length > HEAD_LENGTH
            ? Arrays.copyOfRange(stored, HEAD_LENGTH + 1, stored.length)
            : null;
    return new Receipt(head[1], head[2], body);
  }

  Receipt issuedTo(FormerKey former) {
    return new Receipt(Hash.of(former.caller()), Hash.of(former.request()), body);
  }

  byte[] toBytes() {
    byte[] head = String.join(":", VERSION, caller, request).getBytes(US_ASCII);
    return body == null
        ? head
        : ByteBuffer.allocate(head.length + 1 + body.length)
            .put(head)
            .put((byte) ':')
            .put(body)
            .array();
  }
}
