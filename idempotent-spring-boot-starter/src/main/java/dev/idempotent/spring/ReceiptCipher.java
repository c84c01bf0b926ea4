package dev.idempotent.spring;

import java.security.GeneralSecurityException;

/**
 * Encrypts stored results, responses and redirects. A bean of this type replaces the AES-GCM of
 * {@code idempotent.encryption}.
 *
 * <p>It is called on many threads, event loops among them, so it should not block. If it throws, a
 * retry gets {@code result_unavailable} and the exception's message is logged. That should name the
 * encryption key's id, and must quote neither that key nor the result.
 *
 * <p>Fetch data keys from a key service beforehand. If {@code encrypt} throws, the call itself
 * still succeeds.
 *
 * <h2>The default</h2>
 *
 * <ul>
 *   <li>A key's id has at most 20 letters, digits and dashes, and is stored with each result.
 *       Nonces are random, so rotate a key before it has encrypted four billion results.
 *   <li>If a result's key is missing or wrong, or its bytes were changed, the log names the id at
 *       ERROR. Put the key back, and replays work again.
 *   <li>No message quotes a key, and the endpoints {@code env} and {@code configprops} hide keys
 *       even where they show values. Jackson's exceptions quote what they read, so those of a
 *       stored result lose their message once there is a key.
 *   <li>The hashes of the caller and the request are not encrypted. Someone who can write to the
 *       store can still delete a key, or plant a result in clear.
 * </ul>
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
