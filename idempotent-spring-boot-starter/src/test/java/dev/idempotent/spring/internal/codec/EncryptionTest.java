package dev.idempotent.spring.internal.codec;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.idempotent.internal.guard.FormerKey;
import dev.idempotent.internal.guard.Replay;
import dev.idempotent.spring.ReceiptCipher;
import dev.idempotent.spring.testing.TestApp;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.core.ResolvableType;

@ExtendWith(OutputCaptureExtension.class)
class EncryptionTest {
  private static final String KEY = "idem:pay:7";
  private static final String K1 = "AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8=";
  private static final String K2 = "c2l4dGVlbiBieXRlIGtleQ==";

  /** The text "paid" under {@link #KEY} and {@link #K1}, made with OpenSSL's AES-GCM. */
  private static final byte[] VERSION_1 =
      Base64.getDecoder().decode("RTFrMTp0d2VsdmUgYnl0ZXOb08GOBTPeiTmF7hoVIozKHQVgtFikAZY=");

  private static final StoredResults RESULTS =
      new StoredResults(new DefaultListableBeanFactory(), 1_000);
  private static final Replay.Codec TEXT = RESULTS.of(ResolvableType.forClass(String.class));

  private final List<String> errors = new ArrayList<>();

  @Test
  void afterARotationOlderKeysAndPlainResultsAreStillRead() throws Exception {
    Replay.Codec rotated = with("k2", Map.of("k1", K1, "k2", K2 + "\n")).boundTo(KEY, TEXT);

    assertThat(rotated.decode(VERSION_1)).isEqualTo("paid");
    assertThat(rotated.decode(TEXT.encode("plain"))).isEqualTo("plain");
    byte[] stored = rotated.encode("card 4242");
    assertThat(stored).asString(ISO_8859_1).startsWith("E1k2:").doesNotContain("4242");
    assertThat(stored).isNotEqualTo(rotated.encode("card 4242"));
    assertThat(with("k2", Map.of("k2", K2)).boundTo(KEY, TEXT).decode(stored))
        .isEqualTo("card 4242");
    assertThat(rotated.encode("too large".repeat(200))).isNull();
  }

  @Test
  void withoutACurrentKeyItOnlyDecrypts(CapturedOutput log) throws Exception {
    Replay.Codec codec = with(null, Map.of("k1", K1)).boundTo(KEY, TEXT);

    assertThat(codec.decode(VERSION_1)).isEqualTo("paid");
    assertThat(codec.encode("paid")).isEqualTo(TEXT.encode("paid"));
    assertThat(log).contains("stored in clear");
  }

  @Test
  void aMissingOrWrongKeyIsNamedByItsId() {
    assertUnreadable(with(null, Map.of()).boundTo(KEY, TEXT), VERSION_1);
    assertUnreadable(with("k1", Map.of("k1", K2)).boundTo(KEY, TEXT), VERSION_1);

    assertThat(errors)
        .hasSize(2)
        .allSatisfy(
            error ->
                assertThat(error)
                    .contains(KEY, "idempotent.encryption.keys.k1")
                    .doesNotContain(K1, K2));
  }

  @Test
  void aResultThatIsChangedCutOrCopiedToAnotherKeyIsNotRead() {
    Encryption encryption = with("k1", Map.of("k1", K1));

    assertUnreadable(encryption.boundTo("idem:pay:8", TEXT), VERSION_1);
    for (int i = 0; i < VERSION_1.length; i++) {
      byte[] changed = VERSION_1.clone();
      changed[i] ^= 1;
      assertUnreadable(encryption.boundTo(KEY, TEXT), changed);
      assertUnreadable(encryption.boundTo(KEY, TEXT), Arrays.copyOf(VERSION_1, i));
    }
  }

  @Test
  void aCallReadsWhatItStoredUnderAFormerKeyUnlessOthersShareThat() throws Exception {
    Encryption encryption = with("k1", Map.of("k1", K1));
    FormerKey former = new FormerKey(KEY, "", "", FormerKey.Kind.SAME);

    assertThat(encryption.boundTo("new", List.of(former), TEXT).decode(VERSION_1))
        .isEqualTo("paid");
    assertThat(errors).isEmpty();
    assertUnreadable(encryption.boundTo("new", List.of(former.shared()), TEXT), VERSION_1);
  }

  @Test
  void theFirstReleasesReaderTakesItForALaterFormat() {
    assertThatIOException().isThrownBy(() -> TEXT.decode(VERSION_1)).withMessageContaining("later");
  }

  @Test
  void aParsersMessageDoesNotQuoteTheResult() throws Exception {
    Encryption encryption = with("k1", Map.of("k1", K1));
    byte[] stored = encryption.boundTo(KEY, TEXT).encode("card 4242");
    Replay.Codec number = RESULTS.of(ResolvableType.forClass(Long.class));
    assertThatThrownBy(() -> number.decode(TEXT.encode("card 4242")))
        .hasStackTraceContaining("card 4242");

    StringWriter trace = new StringWriter();
    catchThrowable(() -> encryption.boundTo(KEY, number).decode(stored))
        .printStackTrace(new PrintWriter(trace));

    assertThat(trace.toString()).contains("InvalidFormatException").doesNotContain("card 4242");
  }

  @Test
  void theLogOfAResultThatCannotBeStoredDoesNotQuoteIt(CapturedOutput log) throws Exception {
    DefaultListableBeanFactory beans = new DefaultListableBeanFactory();
    beans.registerSingleton("encryption", with("k1", Map.of("k1", K1)));

    assertThat(
            new StoredResults(beans, 1_000)
                .of(ResolvableType.forClass(Talkative.class))
                .encode(new Talkative("card 4242")))
        .isNull();

    assertThat(log)
        .contains("cannot be written", "IllegalStateException")
        .doesNotContain("card 4242");
  }

  @Test
  void aCipherThatFailsStoresNothingInClear() throws Exception {
    ReceiptCipher down =
        new ReceiptCipher() {
          @Override
          public byte[] encrypt(String key, byte[] plain) {
            throw new IllegalStateException("v3 is disabled");
          }

          @Override
          public byte[] decrypt(String key, byte[] encrypted) {
            return encrypt(key, encrypted);
          }
        };

    assertThat(
            new Encryption(down, null, Map.of(), line -> errors.add(line.get()))
                .boundTo(KEY, TEXT)
                .encode("paid"))
        .isNull();
    assertThat(errors).singleElement().asString().contains("v3 is disabled");
  }

  @Tag("slow")
  @ParameterizedTest
  @CsvSource({
    ".keys.k1=" + K1 + "!, 'keys.k1 must be 16, 24 or 32 bytes'",
    ".keys.k1=AAECAwQFBgcICQoL, 'keys.k1 must be 16, 24 or 32 bytes'",
    ".current=" + K1 + ", must be one of the ids",
    ".keys.AAECAwQFBgcICQoLDA0ODx=k1, Write each key as",
    ".keys=" + K1 + ", Write each key as",
    "=" + K1 + ", Write each key as"
  })
  void aBadKeyStopsTheStartAndIsNotQuoted(String setting, String told, CapturedOutput log) {
    TestApp app =
        TestApp.of()
            .withoutRedis()
            .properties("idempotent.store=memory", "idempotent.encryption" + setting);

    assertThatThrownBy(app::start).hasStackTraceContaining(told);
    assertThat(log).doesNotContain("AAECAwQFBgcICQoL");
  }

  private Encryption with(String current, Map<String, String> keys) {
    return new Encryption(null, current, keys, line -> errors.add(line.get()));
  }

  private static void assertUnreadable(Replay.Codec codec, byte[] stored) {
    assertThatThrownBy(() -> codec.decode(stored))
        .isInstanceOfAny(GeneralSecurityException.class, IOException.class);
  }

  record Talkative(String card) {
    @Override
    public String card() {
      throw new IllegalStateException(card);
    }
  }
}
