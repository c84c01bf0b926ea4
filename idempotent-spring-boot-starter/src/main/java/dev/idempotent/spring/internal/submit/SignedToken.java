package dev.idempotent.spring.internal.submit;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.idempotent.internal.guard.Hash;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * A submit token: {@code 1.<id>.<expiry>.<signature>}, where 1 is the format's version.
 *
 * @param id 128 random bits, which name the key that spending it claims
 * @param expiry a time in its {@link TokenSecret}
 * @param signature HMAC-SHA256 of the expiry, that key with its prefix and tenant, and the caller
 */
record SignedToken(String id, long expiry, String signature) {

  private static final String ALGORITHM = "HmacSHA256";
  private static final Pattern FORMAT =
      Pattern.compile("1\\.([\\w-]{22})\\.([1-9]\\d{0,17})\\.([\\w-]{43})");

  /** Returns null if the text is no token. */
  static @Nullable SignedToken parse(String text) {
    Matcher parts = FORMAT.matcher(text);
    return parts.matches()
        ? new SignedToken(parts.group(1), Long.parseLong(parts.group(2)), parts.group(3))
        : null;
  }

  static String signature(long secret, long expiry, String key, String caller) {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      // Hashed to a length that every provider accepts.
      byte[] bytes = Hash.digest().digest(ByteBuffer.allocate(Long.BYTES).putLong(secret).array());
      mac.init(new SecretKeySpec(bytes, ALGORITHM));
      return Hash.text(mac.doFinal(Hash.bytes(expiry + ":" + key.length() + ":" + key + caller)));
    } catch (GeneralSecurityException impossible) {
      throw new IllegalStateException("Every JVM has " + ALGORITHM, impossible);
    }
  }

  boolean isSigned(long secret, String key, String caller) {
    return MessageDigest.isEqual(
        signature.getBytes(US_ASCII), signature(secret, expiry, key, caller).getBytes(US_ASCII));
  }

  String text() {
    return "1." + id + "." + expiry + "." + signature;
  }
}
