package dev.idempotent.internal.guard;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;

/** SHA-256 in URL-safe Base64. Stored keys depend on it, so it never changes. */
public final class Hash {

  static final int LENGTH = 43;

  private Hash() {}

  /**
   * Hashes the text's UTF-16 code units, big-endian: unlike UTF-8, that tells all strings apart.
   */
  public static String of(String text) {
    MessageDigest digest = digest();
    digest.update(bytes(text));
    return text(digest.digest());
  }

  /** Returns the bytes that stand for a text in a hash. */
  public static byte[] bytes(String text) {
    ByteBuffer buffer = ByteBuffer.allocate(2 * text.length());
    buffer.asCharBuffer().put(text);
    return buffer.array();
  }

  /** Returns a fresh digest. */
  public static MessageDigest digest() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException impossible) {
      throw new IllegalStateException("Every JVM has SHA-256", impossible);
    }
  }

  /** Returns a finished digest as text. */
  public static String text(byte[] digest) {
    return Base64.getUrlEncoder().withoutPadding().encodeToString(digest);
  }
}
