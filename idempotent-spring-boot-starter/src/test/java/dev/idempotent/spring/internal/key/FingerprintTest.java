package dev.idempotent.spring.internal.key;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.Struct;
import dev.idempotent.NotInFingerprint;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.URI;
import java.nio.ByteBuffer;
import java.security.Principal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Currency;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import kotlin.Lazy;
import kotlin.LazyKt;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.core.io.InputStreamResource;
import org.springframework.http.HttpEntity;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.mock.web.MockPart;
import org.springframework.test.util.ReflectionTestUtils;
import org.springframework.ui.ExtendedModelMap;
import org.springframework.util.LinkedMultiValueMap;

@SuppressWarnings("SameNameButDifferent") // Two versions of one class.
class FingerprintTest {

  @Test
  void itIsTheSameOnEveryJvmAndInEveryRelease() {
    Object order =
        new Line(
            "tea",
            Map.of(
                "size",
                TimeUnit.DAYS,
                "at",
                LocalDate.of(2026, 1, 2),
                "price",
                new BigDecimal("1.50"),
                "tags",
                Set.of("a", 1, true),
                "raw",
                new byte[] {1},
                "ids",
                List.of(2L)));

    assertThat(Fingerprint.of("user=ann", null, order))
        .isEqualTo("zoLSS-jcdYe5Bv1FAi3GxVXUBB91BtyJf_GptuGKLO4");
  }

  @Test
  void entitiesAndUploadsKeepTheirFingerprintToo() {
    assertThat(
            Fingerprint.of(
                new HttpEntity<>("x"),
                new HttpEntity<>(new ByteArrayInputStream(new byte[] {1})),
                new MockPart("f", new byte[] {1})))
        .isEqualTo("cgSAqSLOMTMv10PKyPMJztZuKuwrURrZ13skQkz40Jg");
  }

  /** The first hash is from the first release's jar. */
  @ParameterizedTest
  @CsvSource({
    "false, a3Gul06LzadeS6dw3arGyWFsfODjXqPEsfOTFpOBqH0",
    "true, OTk4cV0e30abkQXkIC7mNWQccUdotu5jgfmvOAKrtAw"
  })
  void soDoTwoThousandUntidyValues(boolean sinceTheRelease, String ofThemAll) {
    StringBuilder all = new StringBuilder();
    for (int seed = 0; seed < 2_000; seed++) {
      all.append(Fingerprint.of(new UntidyValues(seed, sinceTheRelease).arguments()));
    }

    assertThat(Fingerprint.of(all)).isEqualTo(ofThemAll);
  }

  @Test
  void equalContentInAnyOrderIsEqualAndDifferentContentIsNot() {
    Map<String, Object> contentByFingerprint = new HashMap<>();
    for (int seed = 0; seed < 5_000; seed++) {
      Object value = value(new Random(seed), new Random(1), 3);
      String fingerprint = Fingerprint.of(value);

      assertThat(Fingerprint.of(value(new Random(seed), new Random(2), 3))).isEqualTo(fingerprint);
      assertThat(contentByFingerprint.computeIfAbsent(fingerprint, first -> value))
          .isEqualTo(value);
    }
    assertThat(contentByFingerprint).hasSizeGreaterThan(1_000);
  }

  @Test
  void sixtyFourThreadsAgreeOnAClassWithoutEqualsOrToString() {
    List<CompletableFuture<String>> all =
        Stream.generate(
                () ->
                    CompletableFuture.supplyAsync(
                        () -> Fingerprint.of(new Line("tea", new Line("cup", 1))),
                        task -> new Thread(task).start()))
            .limit(64)
            .toList();

    assertThat(all.stream().map(CompletableFuture::join).distinct()).hasSize(1);
  }

  @Test
  void valuesThatOnlyLookAlikeDiffer() {
    record Debit(int amount) {}
    record Credit(int amount) {}
    Stream<Object> values =
        Stream.of(
            null,
            "null",
            "",
            1,
            "1",
            true,
            "true",
            List.of(),
            Set.of(),
            Map.of(),
            List.of("a", "b"),
            List.of("ab"),
            List.of("b", "a"),
            "\uD800",
            "\uD801",
            "?",
            new Debit(1),
            new Credit(1),
            new Line("a", null),
            new Line(null, "a"),
            Currency.getInstance("EUR"),
            Currency.getInstance("USD"),
            Locale.UK,
            Locale.US,
            0.1,
            0.2,
            URI.create("a:b"),
            URI.create("a:c"),
            new java.sql.Date(1),
            new java.sql.Date(2),
            new HttpEntity<>("x"),
            new HttpEntity<>("y"),
            new MockPart("f", new byte[] {1}),
            new MockPart("f", new byte[] {2}),
            ByteBuffer.wrap(new byte[] {3}),
            (Principal) () -> "ann",
            (Principal) () -> "bob");

    assertThat(values.map(value -> Fingerprint.of(new Object[] {value}))).doesNotHaveDuplicates();
  }

  @Test
  void aNewFieldChangesNothingWhileItHasItsDefault() {
    record Line(String name, boolean gift, long cents, String note) {}

    assertThat(Fingerprint.of(new Line("tea", false, 0, null)))
        .isEqualTo(Fingerprint.of(new FingerprintTest.Line("tea", null)))
        .isNotEqualTo(Fingerprint.of(new Line("tea", true, 0, null)));
  }

  @Test
  void frameworkArgumentsDoNotCount() {
    assertThat(
            Fingerprint.of(
                "a",
                new MockHttpServletRequest("GET", "/a"),
                new ExtendedModelMap().addAttribute("now", 1)))
        .isEqualTo(
            Fingerprint.of("a", new MockHttpServletRequest("PUT", "/b"), new ExtendedModelMap()));
  }

  @Test
  void aBackReferenceCountsByWhereItLeads() {
    assertThat(Fingerprint.of(orderWith("tea")))
        .isEqualTo(Fingerprint.of(orderWith("tea")))
        .isNotEqualTo(Fingerprint.of(orderWith("cup")));
  }

  private static Line orderWith(String item) {
    List<Object> lines = new ArrayList<>();
    Line order = new Line("order", lines);
    lines.add(new Line(item, order));
    return order;
  }

  @Test
  void objectsThatAllReferToEachOtherAreAClearError() {
    List<Line> all = Stream.generate(() -> new Line("node", new ArrayList<>())).limit(20).toList();
    all.forEach(node -> ReflectionTestUtils.setField(node, "detail", new ArrayList<>(all)));

    assertThatThrownBy(() -> Fingerprint.of(all))
        .isInstanceOf(UnusableKeyException.class)
        .hasMessageContainingAll("references lead back", "@NotInFingerprint");
  }

  @Test
  void whatIsMarkedOrOnlyDerivedDoesNotCount() {
    record Signed(String no, @NotInFingerprint String nonce, Lazy<String> label) {}
    Lazy<String> read = LazyKt.lazy(() -> "label");
    assertThat(read.getValue()).isEqualTo("label");

    assertThat(Fingerprint.of(new Signed("1", "a", LazyKt.lazy(() -> "label"))))
        .isEqualTo(Fingerprint.of(new Signed("1", "b", read)))
        .isNotEqualTo(Fingerprint.of(new Signed("2", "a", read)));
  }

  @Test
  void aProtobufMessageCountsByItsContentWhateverHasBeenAskedOfIt() throws IOException {
    com.google.protobuf.Value one =
        com.google.protobuf.Value.newBuilder().setStringValue("1").build();
    Struct built = Struct.newBuilder().putFields("a", one).putFields("b", one).build();
    Struct parsed =
        Struct.parseFrom(
            Struct.newBuilder().putFields("b", one).putFields("a", one).build().toByteArray());
    assertThat(parsed).hasSameHashCodeAs(built);

    assertThat(Fingerprint.of(parsed))
        .isEqualTo(Fingerprint.of(built))
        .isNotEqualTo(Fingerprint.of(built.toBuilder().removeFields("a").build()));
  }

  @Test
  void aLibrarysCollectionCountsByItsMembersAlone() {
    assertThat(
            Fingerprint.of(
                com.google.common.collect.ImmutableList.of(1, 2),
                new LinkedMultiValueMap<>(Map.of("a", List.of(1)))))
        .isEqualTo(Fingerprint.of(List.of(1, 2), Map.of("a", List.of(1))));
  }

  @Test
  void deepNestingIsAClearErrorAndSharedObjectsAreReadOnce() {
    Object shared = "leaf";
    for (int level = 0; level < 190; level++) {
      shared = Arrays.asList(shared, shared);
    }
    assertThat(Fingerprint.of(shared)).hasSize(43);

    Object deep =
        Stream.<Object>iterate("leaf", inner -> new Line("level", inner))
            .skip(100_000)
            .findFirst()
            .orElseThrow();
    assertThatThrownBy(() -> Fingerprint.of(deep)).hasMessageContaining("more than 200 deep");
  }

  @Test
  void whatReadingWouldUseUpIsRefusedUntouched() {
    ByteArrayInputStream stream = new ByteArrayInputStream(new byte[3]);

    for (Object unreadable :
        List.of(
            stream,
            new InputStreamResource(stream),
            Stream.of(1),
            (Runnable) () -> {},
            new Hidden(),
            new Object())) {
      assertThatThrownBy(() -> Fingerprint.of(unreadable)).hasMessageContaining("cannot be read");
    }
    assertThat(stream.available()).isEqualTo(3);
  }

  /** The content comes from one source of chance, the order of maps and sets from another. */
  private static Object value(Random content, Random order, int depth) {
    int kind = content.nextInt(depth == 0 ? 3 : 6);
    if (kind < 3) {
      return List.of(content.nextInt(3), "1".repeat(content.nextInt(3)), content.nextBoolean())
          .get(kind);
    }
    List<Object> members =
        new ArrayList<>(
            Stream.generate(() -> value(content, order, depth - 1))
                .limit(content.nextInt(4))
                .toList());
    if (kind == 3) {
      return members;
    }
    List<Integer> positions = new ArrayList<>(IntStream.range(0, members.size()).boxed().toList());
    Collections.shuffle(positions, order);
    Map<String, Object> map = new LinkedHashMap<>();
    positions.forEach(position -> map.put("m" + position, members.get(position)));
    return kind == 4 ? map : new LinkedHashSet<>(map.values());
  }

  static class Hidden {
    transient int content;
  }

  @SuppressWarnings("UnusedVariable") // The fingerprint reads the fields.
  static class Line {
    private final String name;
    private final Object detail;
    private final transient long createdAt = System.nanoTime();

    Line(String name, Object detail) {
      this.name = name;
      this.detail = detail;
    }
  }
}
