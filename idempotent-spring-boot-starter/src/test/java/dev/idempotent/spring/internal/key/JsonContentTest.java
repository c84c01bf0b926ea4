package dev.idempotent.spring.internal.key;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

/** The first release parsed a body with these mappers, and took the fingerprint of the value. */
class JsonContentTest {

  private static final JsonMapper JACKSON_3 =
      JsonMapper.builder()
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .build();

  private static final ObjectMapper JACKSON_2 =
      new ObjectMapper()
          .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION)
          .enable(
              com.fasterxml.jackson.databind.DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS,
              com.fasterxml.jackson.databind.DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private static final String[] SCALARS =
      """
      null true false 0 -0 -0.0 0e5 7 -7 100 1e2 1.50 1E-7 1e100 1e101 1e-101 1e999 2147483648 \
      -9223372036854775809 0.10000000000000000001 1e2147483647 10e2147483647 1e99999999999 \
      "" "a" "1" "é" "\\u00e9" "\\ud800" "😀" "\\n\\/" "\\u0000" [] {}"""
          .split(" ", -1);

  private final Random random = new Random(952);

  @Test
  void anyTextCountsAsItsParsedValueDidOrIsNoJsonIfThatWasNone() {
    int texts = Integer.getInteger("texts", 4000);
    int valid = 0;
    for (int i = 0; i < texts; i++) {
      String text = oneOf("", "", "", "\ufeff", " ") + value(3) + oneOf("", "", "\r\n");
      String charset =
          random.nextInt(4) > 0 ? "UTF-8" : oneOf("UTF-16LE", "UTF-16BE", "UTF-32", "ISO-8859-1");
      valid += check(damaged(text.getBytes(Charset.forName(charset)))) == null ? 0 : 1;
    }
    assertThat(valid).isBetween(texts / 3, texts * 9 / 10);
  }

  @Test
  void theLimitsAreWhereTheyWere() {
    for (String inner : new String[] {"[]", "{}", "[1]", "{\"a\":1}"}) {
      assertThat(check("[".repeat(199) + inner + "]".repeat(199))).isNotNull();
      assertThat(check("{\"a\":".repeat(200) + inner + "}".repeat(200))).isNull();
    }
    assertThat(check("1" + "0".repeat(999))).isNotNull();
    assertThat(check("1" + "0".repeat(1000))).isNull();
    assertThat(check("1." + "0".repeat(990))).isNotNull();
    assertThat(check("1." + "0".repeat(1010))).isNull();
    assertThat(check("{\"" + "n".repeat(40_000) + "\":\"" + "é".repeat(400_000) + "\"}"))
        .isNotNull();
    assertThat(check("{\"" + "n".repeat(60_000) + "\":1}")).isNull();
    Stream.of("", " ", "]", "1 2", "[] []", "{},", "nul", "01", "[1,]", "NaN")
        .forEach(text -> assertThat(check(text)).as(text).isNull());
  }

  private static @Nullable String check(String json) {
    return check(json.getBytes(UTF_8));
  }

  private static @Nullable String check(byte[] json) {
    byte[] buffer = json.clone();
    String streamed = JsonContent.fingerprint(buffer);
    String onJackson2 = orNull(() -> onJackson2(buffer));

    // What turns out to be no JSON is hashed afterwards.
    assertThat(buffer).isEqualTo(json);
    assertThat(streamed)
        .as(() -> new String(json, UTF_8))
        .isEqualTo(orNull(() -> Fingerprint.of("json", JACKSON_3.readValue(json, Object.class))));
    assertThat(onJackson2)
        .as(() -> new String(json, UTF_8))
        .isEqualTo(orNull(() -> Fingerprint.of("json", JACKSON_2.readValue(json, Object.class))));
    return streamed;
  }

  private static @Nullable String onJackson2(byte[] json) throws IOException {
    try (JsonTokens tokens = JsonTokens.Jackson2.of(json)) {
      return JsonContent.fingerprint(tokens);
    }
  }

  private static @Nullable String orNull(Callable<@Nullable String> fingerprint) {
    try {
      return fingerprint.call();
    } catch (Exception noJson) {
      return null;
    }
  }

  private String value(int depth) {
    int size = random.nextInt(depth == 1 && random.nextInt(10) == 0 ? 80 : 4);
    return switch (depth == 0 ? 0 : random.nextInt(4)) {
      case 0 ->
          random.nextInt(50) == 0 ? '"' + "é".repeat(random.nextInt(3000)) + '"' : oneOf(SCALARS);
      case 1 ->
          Stream.generate(() -> value(depth - 1)).limit(size).collect(joining(", ", "[", "]"));
      default ->
          Stream.generate(() -> name(size) + ":" + value(depth - 1))
              .limit(size)
              .collect(joining(",\n", "{", "}"));
    };
  }

  /** Now and then it is repeated. */
  private String name(int members) {
    return '"' + oneOf("", "é", "\\u00e9") + random.nextInt(4 * members * members) + '"';
  }

  private byte[] damaged(byte[] json) {
    int at = random.nextInt(json.length);
    switch (random.nextInt(12)) {
      case 0 -> json[at] = (byte) random.nextInt();
      case 1 -> json[at] = (byte) "{}[],:\"\\0-.e ".charAt(random.nextInt(13));
      case 2 -> {
        return Arrays.copyOf(json, at);
      }
      default -> {}
    }
    return json;
  }

  private String oneOf(String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
