package dev.idempotent.spring.internal.http;

import dev.idempotent.internal.guard.Hash;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.MessageDigest;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Hashes the body that is written to it: JSON by what it says, anything else by its bytes. */
final class BodyDigest extends OutputStream {

  /** The most of a request that is kept in memory. Longer JSON counts by its bytes. */
  static final int MAX_BUFFERED = 1024 * 1024;

  private static final Pattern JSON =
      Pattern.compile("(?i)[^/]+/([^;]*\\+)?json\\s*+(;.*)?", Pattern.DOTALL);

  private final MessageDigest bytes = Hash.digest();
  private @Nullable ByteArrayOutputStream json;
  private @Nullable String finished;

  BodyDigest(@Nullable String contentType) {
    if (contentType != null && JSON.matcher(contentType).matches()) {
      json = new ByteArrayOutputStream();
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
  public void write(byte[] chunk, int offset, int length) {
    bytes.update(chunk, offset, length);
    if (json != null && length <= MAX_BUFFERED - json.size()) {
      json.write(chunk, offset, length);
    } else {
      json = null;
    }
  }

  /** Returns the hash of what was written until this was first called. */
  String finish() {
    if (finished == null) {
      String content = json == null ? null : JsonContent.fingerprint(json.toByteArray());
      json = null;
      finished = content != null ? content : Hash.text(bytes.digest());
    }
    return finished;
  }
}
