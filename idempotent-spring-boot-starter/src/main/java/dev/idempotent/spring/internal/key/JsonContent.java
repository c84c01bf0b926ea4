package dev.idempotent.spring.internal.key;

import static java.util.Objects.requireNonNull;
import static tools.jackson.core.JsonTokenId.ID_END_ARRAY;
import static tools.jackson.core.JsonTokenId.ID_FALSE;
import static tools.jackson.core.JsonTokenId.ID_NO_TOKEN;
import static tools.jackson.core.JsonTokenId.ID_NULL;
import static tools.jackson.core.JsonTokenId.ID_NUMBER_FLOAT;
import static tools.jackson.core.JsonTokenId.ID_NUMBER_INT;
import static tools.jackson.core.JsonTokenId.ID_PROPERTY_NAME;
import static tools.jackson.core.JsonTokenId.ID_START_ARRAY;
import static tools.jackson.core.JsonTokenId.ID_START_OBJECT;
import static tools.jackson.core.JsonTokenId.ID_STRING;
import static tools.jackson.core.JsonTokenId.ID_TRUE;

import java.io.IOException;
import java.math.BigInteger;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/**
 * What a JSON text says, whatever its layout. The reading is strict, and not the application's, so
 * that two texts count as one only if no reader could tell them apart.
 */
public final class JsonContent {

  /** Longer JSON counts by its bytes. */
  public static final int MAX_BYTES = 1024 * 1024;

  private static final Pattern JSON =
      Pattern.compile("(?i)[^/]+/([^;]*\\+)?json\\s*+(;.*)?", Pattern.DOTALL);
  private static final boolean JACKSON_3 = isPresent("tools.jackson.databind.ObjectMapper");
  private static final boolean JACKSON_2 = isPresent("com.fasterxml.jackson.databind.ObjectMapper");

  private final JsonTokens tokens;
  private final Encoder out = new Encoder();

  /** The open objects' names. Jackson's check for repeats would take five times the memory. */
  private final Encoder names = new Encoder();

  private JsonContent(JsonTokens tokens) {
    this.tokens = tokens;
  }

  /** Returns whether a {@code Content-Type} is JSON's. */
  public static boolean isJson(@Nullable String contentType) {
    return contentType != null && JSON.matcher(contentType).matches();
  }

  /**
   * Returns the fingerprint of the parsed value, which is never built. It is null for a text that
   * is not strict JSON, and where there is no Jackson.
   */
  public static @Nullable String fingerprint(byte[] json) {
    if (!JACKSON_3 && !JACKSON_2) {
      return null;
    }
    try (JsonTokens tokens =
        JACKSON_3 ? JsonTokens.Jackson3.of(json) : JsonTokens.Jackson2.of(json)) {
      return fingerprint(tokens);
    } catch (IOException | RuntimeException malformedOrTooDeep) {
      return null;
    }
  }

  static @Nullable String fingerprint(JsonTokens tokens) throws IOException {
    return new JsonContent(tokens).read();
  }

  private @Nullable String read() throws IOException {
    out.text('t', "json");
    encode(tokens.next(), 0);
    return tokens.next() == ID_NO_TOKEN ? out.finish() : null;
  }

  private void encode(int token, int depth) throws IOException {
    if (depth >= Fingerprint.MAX_DEPTH && (token == ID_START_OBJECT || token == ID_START_ARRAY)) {
      throw new IOException("Too deep");
    }
    switch (token) {
      case ID_START_OBJECT -> {
        out.openUnordered();
        names.openUnordered();
        while (tokens.next() == ID_PROPERTY_NAME) {
          String name = tokens.text();
          names.text('t', name);
          out.open();
          out.text('t', name);
          encode(tokens.next(), depth + 1);
          out.close('l');
        }
        if (names.dropAndFindRepeat()) {
          throw new IOException("A member is repeated");
        }
        out.close('m');
      }
      case ID_START_ARRAY -> {
        out.open();
        for (int next = tokens.next(); next != ID_END_ARRAY; next = tokens.next()) {
          encode(next, depth + 1);
        }
        out.close('l');
      }
      case ID_STRING -> out.text('t', tokens.text());
      case ID_NUMBER_INT -> {
        Number whole = tokens.whole();
        if (whole instanceof BigInteger) {
          out.text('n', whole.toString());
        } else {
          out.number(whole.longValue());
        }
      }
      case ID_NUMBER_FLOAT -> out.text('n', requireNonNull(Scalars.text(tokens.decimal())));
      case ID_TRUE, ID_FALSE -> out.text('b', tokens.text());
      case ID_NULL -> out.absent();
      default -> throw new IOException("No value");
    }
  }

  private static boolean isPresent(String className) {
    return ClassUtils.isPresent(className, JsonContent.class.getClassLoader());
  }
}
