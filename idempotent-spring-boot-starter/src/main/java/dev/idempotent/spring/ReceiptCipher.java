package dev.idempotent.spring;

import java.security.GeneralSecurityException;

/**
 * Encrypts stored results, responses and redirects. A bean of this type replaces the AES-GCM of
 * {@code idempotent.encryption}.
 *
 * <p>It is called on many threads, event loops among them, so it should not block. If it throws, a
 * retry gets {@code result_unavailable} and the exception's message is logged. That should name the
 * encryption key's id, and must quote neither that key nor the result.
 */
public interface ReceiptCipher {
  /**
   * Returns the stored form, with all that {@link #decrypt} needs, such as a key's id and a nonce.
   *
   * @param key the whole idempotency key. Authenticate it as associated data, so that what is
   *     copied to another key does not decrypt.
   */
  byte[] encrypt(String key, byte[] plain) throws GeneralSecurityException;

  /** Returns what was encrypted for this key, and throws for anything else. */
  byte[] decrypt(String key, byte[] encrypted) throws GeneralSecurityException;
}
