package dev.idempotent.spring.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.idempotent.internal.guard.Hash;
import dev.idempotent.spring.internal.key.JsonContent;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Hashes the body that is written to it: JSON by what it says, anything else by its bytes. */
final class BodyDigest extends OutputStream {

  /** The most of a request that is kept in memory. */
  static final int MAX_BUFFERED = JsonContent.MAX_BYTES;

  private static final Pattern CHARSET =
      Pattern.compile("(?i);\\s*+charset=\"?+(?!utf)([a-z0-9][\\w.:-]*+)");

  /** A declared length is believed once a sixteenth has come, so a header alone takes no memory. */
  private static final int BELIEVED_AT = 16;

  private final @Nullable Charset otherCharset;
  private final long declaredLength;

  /** The JSON so far. It is kept, since it counts by its bytes if it is malformed or too long. */
  private byte @Nullable [] json;

  private @Nullable MessageDigest bytes;
  private @Nullable String finished;
  private @Nullable String former;
  private long length;

  BodyDigest(@Nullable String contentType) {
    this(contentType, -1);
  }

  /** The {@code Content-Length}, or -1, only saves copies. It need not be true. */
  BodyDigest(@Nullable String contentType, long declaredLength) {
    this.declaredLength = declaredLength;
    Matcher charset = CHARSET.matcher(Objects.toString(contentType, ""));
    otherCharset =
        charset.find() && Charset.isSupported(charset.group(1))
            ? Charset.forName(charset.group(1))
            : null;
    if (JsonContent.isJson(contentType)) {
      json = new byte[0];
    }
  }

  /** Returns the hash of the stream's content, and closes it. */
  static String of(@Nullable String contentType, InputStream body) throws IOException {
    BodyDigest digest = new BodyDigest(contentType);
    try (body) {
      body.transferTo(digest);
    }
    return digest.finish();
  }

  @Override
  public void write(int b) {
    write(new byte[] {(byte) b}, 0, 1);
  }

  @Override
  public void write(byte[] chunk, int offset, int count) {
    write(ByteBuffer.wrap(chunk, offset, count));
  }

  void write(ByteBuffer chunk) {
    int count = chunk.remaining();
    if (json != null && count <= MAX_BUFFERED - length) {
      int size = (int) length + count;
      if (size > json.length) {
        json = Arrays.copyOf(json, Math.min(MAX_BUFFERED, capacityFor(size, json.length)));
      }
      chunk.get(json, (int) length, count);
    } else {
      byBytes().update(chunk);
    }
    length += count;
  }

  private int capacityFor(int size, int current) {
    boolean believed = size <= declaredLength && declaredLength <= (long) BELIEVED_AT * size;
    return believed ? (int) declaredLength : Math.max(size, 2 * current);
  }

  /** Gives up on reading it as JSON. */
  private MessageDigest byBytes() {
    if (bytes == null) {
      bytes = Hash.digest();
    }
    if (json != null) {
      bytes.update(json, 0, (int) length);
      json = null;
    }
    return bytes;
  }

  /** Returns the hash of what was written until this was first called. */
  String finish() {
    if (finished == null) {
      // Given a length, Jackson reads past it in UTF-16 that has a byte order mark.
      if (json != null && json.length != length) {
        json = Arrays.copyOf(json, (int) length);
      }
      byte[] text = json;
      String value = text == null ? null : JsonContent.fingerprint(text);
      former = value != null ? value : Hash.text(byBytes().digest());
      json = null;
      finished =
          Objects.requireNonNullElse(
              text == null || otherCharset == null ? null : inCharset(text, otherCharset), former);
    }
    return finished;
  }

  /** Returns the hash as the first release made it, which ignored the charset of JSON. */
  String finishAsReleased() {
    finish();
    return Objects.requireNonNull(former);
  }

  long length() {
    return length;
  }

  private static @Nullable String inCharset(byte[] text, Charset charset) {
    try {
      return JsonContent.fingerprint(
          charset.newDecoder().decode(ByteBuffer.wrap(text)).toString().getBytes(UTF_8));
    } catch (CharacterCodingException malformed) {
      return null;
    }
  }
}
