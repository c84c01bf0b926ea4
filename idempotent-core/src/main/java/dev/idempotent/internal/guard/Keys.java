package dev.idempotent.internal.guard;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The stored form of keys: {@code <prefix>[<scope>:]<name>:<key>}. */
public final class Keys {

  private static final int MAX_BYTES = 200;
  private static final String HASHED = "#";

  private Keys() {}

  /**
   * Returns a whole key.
   *
   * @param namespace one {@link #part}; null for a plain key, or one written as {@code name:key}
   */
  public static String whole(
      String prefix, @Nullable String tenant, @Nullable String namespace, String key) {
    String start = tenant == null ? prefix : prefix + bounded(part(tenant)) + ":";
    if (namespace != null) {
      return start + namespace + ":" + bounded(key);
    }
    int colon = key.indexOf(':');
    return colon < 0
        ? start + bounded(key)
        : start + bounded(key.substring(0, colon)) + ":" + bounded(key.substring(colon + 1));
  }

  /** Returns one part of a key, with nothing in it that could be taken for a separator. */
  public static String part(String text) {
    return text.replace("%", "%25").replace(":", "%3A");
  }

  /** Returns the text itself if it is short and printable, and else its hash. */
  public static String bounded(String text) {
    return isPlain(text) ? text : hashed(text);
  }

  /** Returns a hash that no plain text can be taken for. */
  public static String hashed(String text) {
    return HASHED + Hash.of(text);
  }

  private static boolean isPlain(String text) {
    if (text.length() > MAX_BYTES || text.startsWith(HASHED)) {
      return false;
    }
    for (int i = 0; i < text.length(); ) {
      int codePoint = text.codePointAt(i);
      // Half a surrogate pair has no UTF-8 form, so two such keys would become one.
      if (Character.isISOControl(codePoint)
          || Character.getType(codePoint) == Character.SURROGATE) {
        return false;
      }
      i += Character.charCount(codePoint);
    }
    return text.getBytes(UTF_8).length <= MAX_BYTES;
  }

  /**
   * Returns the key that another service gets for a whole key and a label: the first 128 bits of a
   * hash, as a UUID of version 8. Services keep these, so the result never changes.
   */
  public static String derived(String whole, String label) {
    String text = "1:" + whole.length() + ":" + whole + label;
    ByteBuffer hash = ByteBuffer.wrap(Hash.digest().digest(Hash.bytes(text)));
    long high = (hash.getLong() & ~0xF000L) | 0x8000L;
    long low = (hash.getLong() & ~(3L << 62)) | (2L << 62);
    return new UUID(high, low).toString();
  }
}
