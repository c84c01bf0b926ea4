package dev.idempotent.spring.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.spring.internal.key.Reading;
import dev.idempotent.spring.internal.run.Origin;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RequestFingerprintTest {

  private static final String JSON = "application/json";

  private final Random random = new Random(422);

  @Test
  void twoJsonTextsCountAsOneExactlyWhenTheirValuesAreEqual() {
    Map<String, Object> seen = new HashMap<>();
    for (int i = 0; i < 3000; i++) {
      Object value = value(3);
      String digest = digest(JSON, text(value));

      assertThat(digest("application/vnd.shop+json;v=2", text(value))).isEqualTo(digest);
      assertThat(seen.computeIfAbsent(digest, first -> value)).isEqualTo(value);
    }
    assertThat(seen).hasSizeGreaterThan(500);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          [0.10000000000000000001] | [0.1]
          [9007199254740993]       | [9007199254740992]
          {"a":null}               | {}
          {"a":1,"a":2}            | {"a":2}
          {"a":1} {"b":1}          | {"a":1}
          {"a":                    | {"b":
          [1e2147483647]           | [10e2147483647]
          """)
  void textsThatSomeReaderCouldTellApartDiffer(String one, String other) {
    assertThat(digest(JSON, one)).isEqualTo(digest(JSON, one)).isNotEqualTo(digest(JSON, other));
  }

  @Test
  void whatIsNotJsonOrIsTooDeepOrTooLongCountsByItsBytes() {
    String longest = "[1" + " ".repeat(BodyDigest.MAX_BUFFERED - 3) + "]";
    String deep = "[".repeat(100_000) + "]".repeat(100_000);

    assertThat(digest("text/plain", "[1 ]")).isNotEqualTo(digest("text/plain", "[1]"));
    assertThat(digest(JSON, longest)).isEqualTo(digest(JSON, "[1]"));
    assertThat(digest(JSON, longest + " ")).isEqualTo(digest(null, longest + " "));
    assertThat(digest(JSON, deep)).isEqualTo(digest(null, deep));
  }

  @Test
  void fieldsCountInAnyOrderExceptUnderOneNameAndCannotRunTogether() {
    assertThat(form("a", "1", "b", "2")).isEqualTo(form("b", "2", "a", "1"));
    assertThat(
            List.of(
                form("a", "1", "a", "2"),
                form("a", "2", "a", "1"),
                form("a", "1,2"),
                form("a", "1&a=2"),
                form("a1", "", "a", "2"),
                form("a", ""),
                form()))
        .doesNotHaveDuplicates();
  }

  @Test
  void jsonInAnotherCharsetIsTheSameAndKeepsItsFormerFingerprint() {
    byte[] latin = "[\"é\"]".getBytes(StandardCharsets.ISO_8859_1);
    RequestFingerprint request =
        new RequestFingerprint("POST /").body(body(JSON + "; charset=ISO-8859-1", latin));

    assertThat(request.hash(reading(false)))
        .isEqualTo(
            new RequestFingerprint("POST /")
                .body(body(JSON, "[\"é\"]".getBytes(UTF_8)))
                .hash(reading(false)));
    assertThat(request.hash(reading(true)))
        .isEqualTo(new RequestFingerprint("POST /").body(body(null, latin)).hash(reading(false)));
  }

  @ParameterizedTest
  @CsvSource({"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
  void jsonWithAByteOrderMarkIsTheSameHoweverItArrives(Charset charset) {
    for (int i = 0; i < 20; i++) {
      assertThat(body(JSON, "\ufeff[\"é\", 1]".getBytes(charset)).finish())
          .isEqualTo(digest(JSON, "[\"é\",1]"));
    }
  }

  @Test
  void theFingerprintsInStoredReceiptsStayValid() {
    assertThat(
            new RequestFingerprint("POST /pay?a=1")
                .field("note", "é")
                .part("file", "a.txt", digest("text/plain", "content"))
                .body(body(JSON, "{\"amount\":10.5,\"to\":[true,null]}".getBytes(UTF_8)))
                .hash(reading(false)))
        .isEqualTo("tDljldaJeXMULpXNFBcyE_BAYrXcOooiaBCbfO5j-QI");
  }

  private static String form(String... namesAndValues) {
    RequestFingerprint fingerprint = new RequestFingerprint("POST /");
    for (int i = 0; i < namesAndValues.length; i += 2) {
      fingerprint.field(namesAndValues[i], namesAndValues[i + 1]);
    }
    return fingerprint.hash(reading(false));
  }

  private static Reading reading(boolean asReleased) {
    return new Reading(Origin.THREAD, () -> null, asReleased);
  }

  private String digest(String contentType, String body) {
    return body(contentType, body.getBytes(UTF_8)).finish();
  }

  /** Writes the body in chunks of random size, as a network delivers it. */
  private BodyDigest body(String contentType, byte[] bytes) {
    // The declared length is right, missing or wrong, and must change nothing.
    long[] declared = {bytes.length, -1, bytes.length / 2, 3L * bytes.length, Long.MAX_VALUE};
    BodyDigest digest = new BodyDigest(contentType, declared[random.nextInt(declared.length)]);
    for (int at = 0, size; at < bytes.length; at += size) {
      size = 1 + random.nextInt(bytes.length - at);
      digest.write(bytes, at, size);
    }
    return digest;
  }

  /** Draws from few scalars, so that values which nearly match are common. */
  private Object value(int depth) {
    List<Object> scalars = List.of(1, 10, -1, "1", "10", "", "true", "é", true, false);
    int size = random.nextInt(4);
    return switch (depth == 0 ? 0 : random.nextInt(3)) {
      case 0 -> scalars.get(random.nextInt(scalars.size()));
      case 1 -> Stream.generate(() -> value(depth - 1)).limit(size).toList();
      default -> {
        Map<String, Object> members = new HashMap<>();
        random.ints(size, 0, 4).forEach(name -> members.put("m" + name, value(depth - 1)));
        yield members;
      }
    };
  }

  private String text(Object value) {
    String text = value.toString();
    if (value instanceof Map<?, ?> map) {
      List<String> members = new ArrayList<>();
      map.forEach((name, member) -> members.add(text(name) + ":" + text(member)));
      Collections.shuffle(members, random);
      text = "{" + String.join(",", members) + "}";
    } else if (value instanceof List<?> list) {
      text = list.stream().map(this::text).collect(joining(",", "[", "]"));
    } else if (value instanceof String string) {
      text =
          string
              .chars()
              .mapToObj(c -> oneOf(Character.toString(c), "\\u%04x".formatted(c)))
              .collect(joining("", "\"", "\""));
    } else if (value instanceof Integer) {
      text += oneOf("", ".0", ".00", "e0", "0E-1");
    }
    return oneOf("", " ", "\r\n\t") + text + oneOf("", "\n");
  }

  private String oneOf(String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
