package dev.idempotent.internal.guard;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class KeysTest {

  @Test
  void printableTextOfUpTo200BytesStaysReadable() {
    assertThat(List.of("42:A-1", "x".repeat(200), "订".repeat(66), "😀".repeat(50), "{a} b#"))
        .allMatch(key -> Keys.bounded(key).equals(key));
  }

  @Test
  void anyOtherTextIsHashedAndNoTwoMeet() {
    String hashOfLong = Keys.bounded("x".repeat(201));
    List<String> keys =
        List.of("x".repeat(201), "订".repeat(67), "a\n", "\0", "😀\uD800", "😀\uD801", hashOfLong);

    assertThat(keys.stream().map(Keys::bounded))
        .doesNotHaveDuplicates()
        .allMatch(key -> key.matches("#[\\w-]{43}"));
  }

  @Test
  void theHashIsSha256OfUtf16() {
    // printf abc | iconv -t UTF-16BE | openssl sha256 -binary | basenc --base64url
    assertThat(Hash.of("abc")).isEqualTo("4mXpjJNP8f99VTWe7UhMRYGzw3K6ySI1DGRftf2TcoA");
  }

  @Test
  void aPartHoldsNoSeparator() {
    assertThat(Keys.part("a:b%3A")).isEqualTo("a%3Ab%253A");
  }
}
