package dev.idempotent.spring.internal.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StoredResponseTest {

  /** Every later release must read this. */
  private static final String VERSION_1 =
      "1\0\7WRITTEN\0\311\0\4hash\0\1\0\4Link\0\2\0\4</a>\0\4</b>{}\377";

  @Test
  void theFirstFormatIsReadAndWritten() throws IOException {
    StoredResponse response = StoredResponse.parse(VERSION_1.getBytes(ISO_8859_1));

    assertThat(response.kind()).isEqualTo(StoredResponse.Kind.WRITTEN);
    assertThat(response.status()).isEqualTo(201);
    assertThat(response.lateDigest()).isEqualTo("hash");
    assertThat(response.headers()).isEqualTo(Map.of("Link", List.of("</a>", "</b>")));
    assertThat(response.body()).containsExactly('{', '}', -1);
    assertThat(response.toBytes()).isEqualTo(VERSION_1.getBytes(ISO_8859_1));
  }

  @Test
  void aLaterFormatIsNotMisread() {
    assertThatIOException()
        .isThrownBy(() -> StoredResponse.parse(("2" + VERSION_1.substring(1)).getBytes(ISO_8859_1)))
        .withMessageContaining("later release");
  }

  @Test
  void aHeaderThatConnectionNamesIsHopByHopAndAChangedOneIsTheHandlers() {
    HandlerHeaders headers =
        new HandlerHeaders(Map.of("vary", List.of("Origin"), "x-id", List.of("1")));

    assertThat(
            headers.among(
                Map.of(
                    "Vary", List.of("Origin", "Accept"),
                    "X-Id", List.of("1"),
                    "connection", List.of("close, x-hop"),
                    "X-Hop", List.of("1"),
                    "set-cookie", List.of("a=b"))))
        .isEqualTo(Map.of("Vary", List.of("Origin", "Accept")));
  }
}
