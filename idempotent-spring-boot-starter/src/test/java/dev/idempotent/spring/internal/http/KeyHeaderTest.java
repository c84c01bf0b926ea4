package dev.idempotent.spring.internal.http;

import static dev.idempotent.spring.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.IdempotencyException;
import dev.idempotent.internal.guard.ErrorCode;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyHeaderTest {

  private final Random random = new Random(8941);

  private static String parse(String... lines) {
    return new KeyHeader("Idempotency-Key").parse(List.of(lines), ErrorCode::code);
  }

  private static String quoted(String key) {
    return '"' + key.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }

  @Test
  void anyPrintableKeyComesBackFromItsQuotedFormAndIsTheSameBare() {
    for (int i = 0; i < 2000; i++) {
      StringBuilder text = new StringBuilder("k");
      random.ints(random.nextInt(254), ' ', '~' + 1).forEach(text::appendCodePoint);
      String key = text.append('y').toString();

      assertThat(parse(quoted(key))).isEqualTo(key);
      assertThat(parse(" \t" + key + " ")).isEqualTo(key);
      assertThat(parse(key, quoted(key))).isEqualTo(key);
    }
  }

  @Test
  void whateverStartsWithAQuoteIsRefusedOrIsExactlyItsKeysQuotedForm() {
    String alphabet = "\"\"\\\\ab ,$\té\0";
    int accepted = 0;
    for (int i = 0; i < 20_000; i++) {
      StringBuilder line = new StringBuilder("\"");
      random
          .ints(random.nextInt(7), 0, alphabet.length())
          .forEach(at -> line.append(alphabet.charAt(at)));
      try {
        assertThat(quoted(parse(line.toString()))).isEqualTo(line.toString().strip());
        accepted++;
      } catch (IdempotencyException refused) {
        assertThat(refused.getStatus()).isEqualTo(400);
      }
    }
    assertThat(accepted).isBetween(100, 10_000);
  }

  @Test
  void parametersArePassedOver() {
    assertThat(parse("\"abc\";v=1; a;b=\"x;y\"")).isEqualTo("abc");
  }

  @Test
  void theLimitCountsTheKeyAndNotItsQuotes() {
    assertThat(parse(quoted("\"".repeat(255)))).hasSize(255);
    assertRefused("key_invalid", () -> parse("k".repeat(256)));
    assertRefused("key_invalid", () -> parse(quoted("k\"".repeat(500_000))));
  }

  @ParameterizedTest
  @ValueSource(strings = {"\"open", "\"a\"b", "\"a\\n\"", "\"é\"", "\"a\", \"b\"", "\"a\";"})
  void aMalformedStringIsInvalid(String line) {
    assertThat(assertRefused("key_invalid", () -> parse(line))).hasMessageContaining("RFC 8941");
  }

  @Test
  void twoDifferentKeysAreInvalid() {
    assertRefused("key_invalid", () -> parse("a", "b"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "  ", "\"\"", "\"  \""})
  void aBlankKeyIsMissing(String line) {
    assertRefused("key_missing", () -> parse(line));
  }
}
