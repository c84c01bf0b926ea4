package dev.idempotent.spring.internal.key;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.idempotent.spring.CallContext;
import java.io.IOException;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.support.StaticListableBeanFactory;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

class KeyExpressionTest {

  private static final Purchase ORDER = new Purchase(42, "A:1");
  private static final CallContext REQUEST =
      new CallContext() {
        @Override
        public Locale locale() {
          return Locale.ROOT;
        }

        @Override
        public String header(String name) {
          return Map.of(
                  "X-Request-Id",
                  "r1",
                  "Authorization",
                  "Bearer secret",
                  "X-Api-Key",
                  "secret",
                  "X-Blank",
                  " ")
              .get(name);
        }
      };

  private final Expressions expressions =
      expressionsOf(
          ReflectionUtils.findMethod(Service.class, "place", Purchase.class, Object.class));

  static Stream<Arguments> readable() {
    return Stream.of(
        Arguments.of("#order.no", "A:1"),
        Arguments.of("T(String).format('%s/%05d', #order.no, #order.userId)", "A:1/00042"),
        Arguments.of("T(java.util.Objects).toString(#other, 'none')", "none"),
        Arguments.of("#order.no + T(java.util.Objects).toString(#other)", "A:1null"),
        Arguments.of("#order.toString()", ORDER.toString()),
        Arguments.of("#order.no.hashCode()", Integer.toString("A:1".hashCode())),
        Arguments.of("#p0.userId + ':' + #a0.no", "42:A:1"),
        Arguments.of("{#order.userId, #order.no}", "42:A%3A1"),
        Arguments.of("{#order.no, #other ?: ''}", "A%3A1:"),
        Arguments.of("#other?.toString() ?: 'none'", "none"),
        Arguments.of("#order.userId + 1", "43"),
        Arguments.of("1+#order.userId - 3 + 1 + 'x' + -(+2 + 1) * 2", "41x-6"),
        Arguments.of("0.5 + #order.userId", "42.5"),
        Arguments.of("'a + b' + #order.no+'+'", "a + bA:1+"),
        Arguments.of("{#order}.![no + userId]", "A%3A142"),
        Arguments.of("header('X-Request-Id')", "r1"),
        Arguments.of("#root.header('X-Request-Id')", "r1"),
        Arguments.of("@keys.of(#other)", "absent"),
        Arguments.of("{#order}.![userId * 2]", "84"),
        Arguments.of("{order: #order.no}[order]", "A:1"),
        Arguments.of("('u' + #order.userId).toUpperCase()", "U42"));
  }

  @ParameterizedTest
  @MethodSource("readable")
  void aKeyReadsAsItsValues(String source, String key) {
    assertThat(key(source, ORDER, null)).isEqualTo(key);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "#order.no",
        "#order.userId + ':' + #order.no",
        "#order.no + #other",
        "#order.userId + #other",
        "{#order.userId, #order.no}",
        "#other.id",
        "#other.toString()",
        "#other['id']",
        "#other?.id",
        "' '",
        "{}",
        "{'', ' '}",
        "{1}[3]",
        "('u' + #order.no).toUpperCase()",
        "true ? #order.no + ':' : 'x'",
        "{'a' + #order.no, 1}",
        "{1 + #other}",
        "@keys.of('a' + #order.no)",
        "header('X-Absent')",
        "'a' + header('X-Blank')",
        "T(java.util.Optional).empty()",
        "T(java.util.OptionalLong).empty()",
        "new java.util.concurrent.atomic.AtomicReference()",
        "T(String).format('o:%s', #other)",
        "T(String).format(T(java.util.Locale).ROOT, 'o:%s', #other)",
        "'o:%s'.formatted(#other)",
        "T(String).valueOf(#other)",
        "T(java.util.Objects).toString(#other)",
        "T(java.text.MessageFormat).format('o:{0}', #other)",
        "T(String).join(':', #order.no, #order.no)",
        "T(java.util.Objects).hash(#other)"
      })
  void anAbsentValueAnywhereGivesNoKey(String source) {
    assertThatThrownBy(() -> key(source, new Purchase(42, null), null))
        .isInstanceOfSatisfying(
            UnusableKeyException.class,
            unusable -> assertThat(unusable.worded(code -> "").getCode()).isEqualTo("key_missing"))
        .hasMessageContaining(source);
  }

  static Stream<Object> jsonWithoutAnId() throws IOException {
    List<Object> trees = new ArrayList<>();
    for (String json : List.of("{}", "{\"id\":null}")) {
      trees.add(tools.jackson.databind.json.JsonMapper.shared().readTree(json));
      trees.add(new com.fasterxml.jackson.databind.ObjectMapper().readTree(json));
    }
    return trees.stream();
  }

  @ParameterizedTest
  @MethodSource("jsonWithoutAnId")
  void anAbsentJsonMemberGivesNoKey(Object json) {
    for (String source :
        List.of(
            "#other.path('id')",
            "#other.get('id')",
            "{1, #other.path('id')}",
            "'o:' + #other.path('id').asText()",
            "#other.path('id').toString()",
            "#other.path('id').asLong()",
            "T(String).format('o:%s', #other.path('id'))")) {
      assertThatThrownBy(() -> key(source, ORDER, json))
          .as(source)
          .isInstanceOf(UnusableKeyException.class);
    }
    assertThat(key("#other.path('id').asText() ?: 'none'", ORDER, json)).isIn("none", "null");
    assertThat(key("{#order.userId, #other.path('id').asText()}", ORDER, json)).startsWith("42:");
    assertThat(key("{#order.userId, #other.path('id')}", ORDER, json)).startsWith("42:");
  }

  @Test
  void soDoesAnotherLibrarysNothing() {
    for (Object nothing :
        List.of(
            com.google.gson.JsonNull.INSTANCE,
            io.vavr.control.Option.none(),
            Optional.of(Optional.empty()))) {
      assertThatThrownBy(() -> key("#other", ORDER, nothing))
          .isInstanceOf(UnusableKeyException.class);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "#other.toString()",
        "#other.hashCode()",
        "'o:' + #other.hashCode()",
        "T(String).valueOf(#other)",
        "T(String).format('o:%s', #other)",
        "T(java.util.Objects).hash(#other)"
      })
  @ExtendWith(OutputCaptureExtension.class)
  void anObjectWithoutTextOfItsOwnCountsByItsContentAndIsReportedOnce(
      String source, CapturedOutput log) {
    Reading.Formula formula = expressions.key("key", source);
    Function<String, String> keyOf =
        no -> formula.apply(new Object[] {ORDER, new Plain(no)}, reading());

    assertThat(keyOf.apply("1")).isEqualTo(keyOf.apply("1")).isNotEqualTo(keyOf.apply("2"));
    assertThat(log).containsOnlyOnce("would hold the address of a " + Plain.class.getName());
  }

  @Test
  @ExtendWith(OutputCaptureExtension.class)
  void aKeyThatWorksButMayCollideIsKeptAndReported(CapturedOutput log) {
    assertThat(key("T(String).format('%s:%s', #order.no, #other)", ORDER, null))
        .isEqualTo("A:1:null");
    assertThat(key("#other.hashCode()", ORDER, "Aa"))
        .isEqualTo(key("#other.hashCode()", ORDER, "BB"));

    assertThat(log)
        .contains("writes an absent value as text", "whose 32 bits different calls can share");
  }

  @Test
  void partsNeverRunTogether() {
    Random random = new Random(7);
    Supplier<String> text =
        () ->
            "x"
                + random
                    .ints(random.nextInt(4), 0, 6)
                    .mapToObj(i -> List.of(":", "%", "3A", "%3A", "25", "x").get(i))
                    .collect(Collectors.joining());
    Reading.Formula expression = expressions.key("key", "{#order.no, #other}");
    Map<String, List<String>> partsByKey = new HashMap<>();

    for (int i = 0; i < 20_000; i++) {
      List<String> parts = List.of(text.get(), text.get());
      String key =
          expression.apply(new Object[] {new Purchase(1, parts.get(0)), parts.get(1)}, reading());
      assertThat(partsByKey.computeIfAbsent(key, first -> parts)).isEqualTo(parts);
    }
  }

  @Test
  void anObjectCountsByItsContentAlsoWhenJoined() {
    for (String source :
        List.of("#other", "'a' + #other", "('a' + #other).trim()", "{1, #other}")) {
      assertThat(key(source, ORDER, new int[] {1}))
          .isEqualTo(key(source, ORDER, new int[] {1}))
          .isNotEqualTo(key(source, ORDER, new int[] {2}));
    }
  }

  @Test
  void anAmountIsTheSameWithAnyNumberOfZeros() {
    assertThat(key("#other", ORDER, new BigDecimal("100.00"))).isEqualTo("100");
    assertThat(key("#other", ORDER, new BigDecimal("1e999999999"))).isEqualTo("1E+999999999");
  }

  @Test
  void twoIdsAreNotAddedUp() {
    assertThatThrownBy(() -> key("#order.userId + #other", ORDER, 7))
        .hasMessageContainingAll("The key #order.userId + #other adds", "write {#a, #b}");
  }

  @Test
  void aMegabyteCanBeJoined() {
    assertThat(key("#order.userId + ':' + #other", ORDER, "x".repeat(1 << 20)))
        .hasSize(3 + (1 << 20));
  }

  /** SpEL stops an evaluation after 10,000 operations. */
  @Test
  void joiningUsesUpNoneOfSpelsOperations() {
    assertThat(
            key(
                "#other.![#this + ':' + #this + ':' + #this].size()",
                ORDER,
                Collections.nCopies(3000, "a")))
        .isEqualTo("3000");
  }

  @Test
  void dataIsNeverEvaluated() {
    assertThat(key("#other", ORDER, "#{T(System).exit(1)}")).isEqualTo("#{T(System).exit(1)}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"header('Authorization')", "{1, header('X-Api-Key')}"})
  void credentialsAppearOnlyAsHashes(String source) {
    assertThat(key(source, ORDER, null)).doesNotContain("secret").matches(".*[\\w-]{43}");
  }

  static Stream<Arguments> mistakes() {
    return Stream.of(
        Arguments.of("#order.", "not valid SpEL"),
        Arguments.of(" ", "not valid SpEL"),
        Arguments.of("#ordr.no", "#ordr, which is unknown; the parameters are #order, #other"),
        Arguments.of("{#order.no, @keys.of(#p2)}", "#p2, which is unknown"),
        Arguments.of("#result", "only releaseIf sees the result"),
        Arguments.of("order.no", "write #name for a parameter"),
        Arguments.of("#order.no.concat(suffix)", "uses suffix"),
        Arguments.of("#root.args[0]", "uses args"),
        Arguments.of("cookie('a')", "uses cookie('a')"),
        Arguments.of("#order.number", "Purchase has no such property"),
        Arguments.of("@kyes.of(#other)", "no such bean"),
        Arguments.of("#hash(#other)", "there are no functions"),
        Arguments.of("#other = 1", "to compare, write =="),
        Arguments.of("#order.no + T(System).currentTimeMillis()", "clock or a random source"),
        Arguments.of("T(java.util.UUID).randomUUID().toString()", "clock or a random source"),
        Arguments.of("T(java.time.LocalDate).now()", "clock or a random source"),
        Arguments.of("new java.util.Date().time", "clock or a random source"),
        Arguments.of("new java.util.Random().nextInt()", "clock or a random source"));
  }

  @ParameterizedTest
  @MethodSource("mistakes")
  void aMistakeIsFoundWithoutACall(String source, String cause) {
    assertThatThrownBy(() -> expressions.key("key", source))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void missingParameterNamesAreNamedAsTheCause() {
    // The JDK is compiled without them.
    Expressions nameless =
        expressionsOf(ClassUtils.getMethod(String.class, "concat", String.class));

    assertThatThrownBy(() -> nameless.key("key", "#str"))
        .hasMessageContaining("compile with -parameters, or write #p0");
    assertThat(nameless.key("key", "#p0").apply(new Object[] {"a"}, reading())).isEqualTo("a");
  }

  private String key(String source, Purchase order, Object other) {
    return expressions.key("key", source).apply(new Object[] {order, other}, reading());
  }

  private static Expressions expressionsOf(Method method) {
    return new Expressions(
        List.of(method), new StaticListableBeanFactory(Map.of("keys", new KeyMaker())));
  }

  private static Reading reading() {
    return new Reading(REQUEST, () -> null, false);
  }

  static class Plain {
    final String no;

    Plain(String no) {
      this.no = no;
    }
  }

  record Purchase(long userId, String no) {}

  interface Service {
    void place(Purchase order, Object other);
  }

  public static class KeyMaker {
    public String of(String value) {
      return value == null ? "absent" : value;
    }
  }
}
