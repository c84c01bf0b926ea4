package dev.idempotent.spring.internal.key;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

/**
 * What a JSON text says, whatever its layout. The mappers are strict, and not the application's, so
 * that two texts count as one only if no reader could tell them apart.
 */
public final class JsonContent {

  /** Longer JSON counts by its bytes. */
  public static final int MAX_BYTES = 1024 * 1024;

  private static final Pattern JSON =
      Pattern.compile("(?i)[^/]+/([^;]*\\+)?json\\s*+(;.*)?", Pattern.DOTALL);
  private static final boolean JACKSON_3 = isPresent("tools.jackson.databind.ObjectMapper");
  private static final boolean JACKSON_2 = isPresent("com.fasterxml.jackson.databind.ObjectMapper");

  private JsonContent() {}

  /** Returns whether a {@code Content-Type} is JSON's. */
  public static boolean isJson(@Nullable String contentType) {
    return contentType != null && JSON.matcher(contentType).matches();
  }

  /** Returns null for a text that is not strict JSON, and where there is no Jackson. */
  public static @Nullable String fingerprint(byte[] json) {
    if (!JACKSON_3 && !JACKSON_2) {
      return null;
    }
    try {
      return Fingerprint.of("json", JACKSON_3 ? Jackson3.read(json) : Jackson2.read(json));
    } catch (IOException | RuntimeException malformedOrTooDeep) {
      return null;
    }
  }

  private static boolean isPresent(String className) {
    return ClassUtils.isPresent(className, JsonContent.class.getClassLoader());
  }

  private static final class Jackson3 {
    private static final JsonMapper MAPPER =
        JsonMapper.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    static @Nullable Object read(byte[] json) {
      return MAPPER.readValue(json, Object.class);
    }
  }

  private static final class Jackson2 {
    private static final ObjectMapper MAPPER =
        new ObjectMapper()
            .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION)
            .enable(
                com.fasterxml.jackson.databind.DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS,
                com.fasterxml.jackson.databind.DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    static @Nullable Object read(byte[] json) throws IOException {
      return MAPPER.readValue(json, Object.class);
    }
  }
}
