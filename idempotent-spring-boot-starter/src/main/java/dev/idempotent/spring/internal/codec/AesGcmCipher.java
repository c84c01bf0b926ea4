package dev.idempotent.spring.internal.codec;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.idempotent.internal.guard.Hash;
import dev.idempotent.spring.ReceiptCipher;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.SecretKey;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * The cipher of {@code idempotent.encryption}. It stores the key's id, a colon, a random nonce, and
 * the ciphertext with its tag. No message quotes what might be a key.
 */
final class AesGcmCipher implements ReceiptCipher {
  private static final String KEYS = "idempotent.encryption.keys";

  /** Shorter than any key in Base64. */
  private static final int MAX_ID = 20;

  private static final String ID = "[\\w.-]{1," + MAX_ID + "}";
  private static final Pattern STORED_ID = Pattern.compile("(" + ID + "):");
  private static final int NONCE_BYTES = 12;
  private static final int TAG_BYTES = 16;

  private final SecureRandom nonces = new SecureRandom();
  private final Map<String, SecretKey> secrets = new TreeMap<>();
  private final @Nullable String current;

  /** Without {@code current} it only decrypts. */
  AesGcmCipher(@Nullable String current, Map<String, String> keys) {
    keys.forEach((id, base64) -> secrets.put(id, secret(id, base64)));
    if (current != null && !secrets.containsKey(current)) {
      throw new IllegalArgumentException(
          "idempotent.encryption.current must be one of the ids under "
              + KEYS
              + ", which are "
              + secrets.keySet());
    }
    this.current = current;
  }

  private static SecretKey secret(String id, String base64) {
    if (!id.matches(ID)) {
      throw new IllegalArgumentException(
          "Write each key as "
              + KEYS
              + ".<id>, with an id of at most "
              + MAX_ID
              + " letters, digits and dashes");
    }
    byte[] bytes;
    try {
      bytes = Base64.getDecoder().decode(base64.strip());
    } catch (IllegalArgumentException quotesTheKey) {
      bytes = new byte[0];
    }
    if (bytes.length != 16 && bytes.length != 24 && bytes.length != 32) {
      throw new IllegalArgumentException(
          KEYS
              + "."
              + id
              + " must be 16, 24 or 32 bytes in Base64. Make one with: openssl rand -base64 32");
    }
    return new SecretKeySpec(bytes, "AES");
  }

  @Override
  public byte[] encrypt(String key, byte[] plain) throws GeneralSecurityException {
    String id = requireNonNull(current);
    byte[] head = (id + ":").getBytes(US_ASCII);
    byte[] nonce = new byte[NONCE_BYTES];
    nonces.nextBytes(nonce);
    ByteBuffer stored = ByteBuffer.allocate(head.length + NONCE_BYTES + plain.length + TAG_BYTES);
    cipher(Cipher.ENCRYPT_MODE, id, nonce, key)
        .doFinal(ByteBuffer.wrap(plain), stored.put(head).put(nonce));
    return stored.array();
  }

  @Override
  public byte[] decrypt(String key, byte[] encrypted) throws GeneralSecurityException {
    Matcher head =
        STORED_ID.matcher(
            new String(encrypted, 0, Math.min(encrypted.length, MAX_ID + 1), US_ASCII));
    if (!head.lookingAt() || encrypted.length < head.end() + NONCE_BYTES + TAG_BYTES) {
      throw new GeneralSecurityException(
          "it is damaged, or needs the ReceiptCipher bean that encrypted it");
    }
    String id = head.group(1);
    int start = head.end() + NONCE_BYTES;
    try {
      return cipher(Cipher.DECRYPT_MODE, id, Arrays.copyOfRange(encrypted, head.end(), start), key)
          .doFinal(encrypted, start, encrypted.length - start);
    } catch (AEADBadTagException wrong) {
      throw new GeneralSecurityException(
          KEYS
              + "."
              + id
              + " is not the key that encrypted it, or it was changed or copied from another key",
          wrong);
    }
  }

  private Cipher cipher(int mode, String id, byte[] nonce, String key)
      throws GeneralSecurityException {
    SecretKey secret = secrets.get(id);
    if (secret == null) {
      throw new GeneralSecurityException("it needs " + KEYS + "." + id + ", which is not set");
    }
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    cipher.init(mode, secret, new GCMParameterSpec(8 * TAG_BYTES, nonce));
    cipher.updateAAD(Hash.bytes(key));
    return cipher;
  }
}
