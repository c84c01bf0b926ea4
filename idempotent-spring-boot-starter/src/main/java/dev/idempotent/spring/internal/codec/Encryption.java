package dev.idempotent.spring.internal.codec;

import static java.util.Objects.requireNonNull;

import dev.idempotent.internal.guard.ErrorCode;
import dev.idempotent.internal.guard.FormerKey;
import dev.idempotent.internal.guard.Replay;
import dev.idempotent.spring.ReceiptCipher;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/**
 * Encrypts what a codec stores, if the application asks for that. An encrypted body is {@code E},
 * the format's version, {@code 1}, and the cipher's bytes. A plain body starts with its own
 * version, so both are read, and the first release takes an encrypted one for a later format.
 */
public final class Encryption {
  private static final byte[] HEAD = {'E', '1'};

  private final ReceiptCipher cipher;
  private final boolean encrypts;
  private final boolean configured;
  private final Consumer<Supplier<String>> errors;

  /**
   * Takes the application's cipher, else the properties; bad ones stop the start.
   *
   * @param errors logs at a bounded rate
   */
  public Encryption(
      @Nullable ReceiptCipher custom,
      @Nullable String current,
      Map<String, String> keys,
      Consumer<Supplier<String>> errors) {
    String id = StringUtils.hasText(current) ? current : null;
    this.cipher = custom != null ? custom : new AesGcmCipher(id, keys);
    this.encrypts = custom != null || id != null;
    this.configured = encrypts || !keys.isEmpty();
    this.errors = errors;
    if (configured && !encrypts) {
      LogFactory.getLog(Encryption.class)
          .warn(
              "New results are stored in clear until idempotent.encryption.current names one of the keys.");
    }
  }

  /** Returns a codec whose bytes can be read under this whole key alone. */
  public Replay.Codec boundTo(String key, Replay.Codec plain) {
    return boundTo(key, List.of(), plain);
  }

  /** The same for a call that may also be answered from one of its former keys. */
  public Replay.Codec boundTo(String key, List<FormerKey> formers, Replay.Codec plain) {
    return new Bound(key, formers, plain);
  }

  /** Returns a codec's failure as it may be logged: parsers quote what they have read. */
  public Throwable discreet(Throwable failure) {
    return configured ? new Unquoted(failure, 0) : failure;
  }

  private final class Bound implements Replay.Codec {
    private final String key;
    private final List<FormerKey> formers;
    private final Replay.Codec plain;

    Bound(String key, List<FormerKey> formers, Replay.Codec plain) {
      this.key = key;
      this.formers = formers;
      this.plain = plain;
    }

    @Override
    public byte @Nullable [] encode(@Nullable Object result) throws Exception {
      byte[] body;
      try {
        body = plain.encode(result);
      } catch (Exception failure) {
        throw (Exception) discreet(failure);
      }
      // No body stays no body: that is how a durable row knows that the response is yet to come.
      if (body == null || !encrypts) {
        return body;
      }
      try {
        byte[] encrypted = cipher.encrypt(key, body);
        return ByteBuffer.allocate(HEAD.length + encrypted.length).put(HEAD).put(encrypted).array();
      } catch (GeneralSecurityException | RuntimeException failure) {
        report("encrypted", failure);
        return null;
      }
    }

    @Override
    public @Nullable Object decode(byte[] stored) throws Exception {
      boolean encrypted =
          stored.length >= HEAD.length && stored[0] == HEAD[0] && stored[1] == HEAD[1];
      byte[] body = encrypted ? decrypt(stored) : stored;
      try {
        return plain.decode(body);
      } catch (Exception failure) {
        throw ErrorCode.isRefusal(failure) ? failure : (Exception) discreet(failure);
      }
    }

    private byte[] decrypt(byte[] stored) throws Exception {
      List<String> keys = new ArrayList<>(List.of(key));
      formers.stream()
          .filter(former -> former.kind() != FormerKey.Kind.SHARED)
          .forEach(former -> keys.add(former.key()));
      Exception first = null;
      for (String candidate : keys) {
        try {
          return cipher.decrypt(candidate, Arrays.copyOfRange(stored, HEAD.length, stored.length));
        } catch (GeneralSecurityException | RuntimeException failure) {
          first = first == null ? failure : first;
        }
      }
      report("decrypted", requireNonNull(first));
      throw first;
    }

    private void report(String action, Exception failure) {
      errors.accept(
          () ->
              "The result of "
                  + key.replace("\n", ", step ")
                  + " cannot be "
                  + action
                  + ", so a retry gets result_unavailable: "
                  + Objects.toString(failure.getMessage(), failure.toString()));
    }
  }

  /** A failure's classes and stack traces, without the messages that are not our own. */
  private static final class Unquoted extends IOException {
    private static final long serialVersionUID = 1L;

    /** Causes can form a ring. */
    private static final int MAX_DEPTH = 10;

    Unquoted(Throwable failure, int depth) {
      super(
          failure instanceof Loss
              ? failure.getMessage()
              : failure.getClass().getName() + " (its message may quote the result)",
          failure.getCause() == null || depth == MAX_DEPTH
              ? null
              : new Unquoted(failure.getCause(), depth + 1));
      setStackTrace(failure.getStackTrace());
    }
  }
}
