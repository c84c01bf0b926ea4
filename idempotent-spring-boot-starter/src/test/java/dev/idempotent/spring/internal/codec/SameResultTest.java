package dev.idempotent.spring.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.ImmutableTable;
import com.google.common.collect.LinkedListMultimap;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import com.google.protobuf.StringValue;
import dev.idempotent.internal.guard.Replay;
import dev.idempotent.spring.ResultCodec;
import dev.idempotent.spring.internal.codec.Results.*;
import dev.idempotent.spring.internal.codec.Results.Settlement;
import dev.idempotent.spring.internal.codec.Results.Transfer;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Date;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.core.ResolvableType;
import org.springframework.util.LinkedCaseInsensitiveMap;

/** A retry gets an equal value, or is refused with an error that names the field. */
@ExtendWith(OutputCaptureExtension.class)
class SameResultTest {

  private static final BigDecimal LARGE = new BigDecimal("12345678901234567.10");
  private static final Line LINE = new Line("tea", new BigDecimal("19.90"));
  private static final LocalDateTime NOON = LocalDateTime.parse("2030-01-02T12:00:59.123");
  private static final Invoice INVOICE = new Invoice(7L, Instant.EPOCH, new BigDecimal("19.99"));
  private static final ResolvableType ENVELOPE = type(Map.class, String.class, Object.class);

  @Nested
  class Jackson2 extends AnyJackson {
    Jackson2() {
      super(Mappers.JACKSON_2);
    }
  }

  @Nested
  class Jackson3 extends AnyJackson {
    Jackson3() {
      super(Mappers.JACKSON_3);
    }
  }

  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  abstract static class AnyJackson {

    private final Mappers mappers;
    private final StoredResults usual;
    private StoredResults results;
    private CapturedOutput log;

    AnyJackson(Mappers mappers) {
      this.mappers = mappers;
      this.usual = resultsBy(mappers.usual());
    }

    @BeforeEach
    void reset(CapturedOutput output) {
      results = usual;
      log = output;
    }

    @Test
    void centsThatAreWrittenAsUnitsComeBackAlsoAfterHarmlessValues() throws Exception {
      Replay.Codec codec = service(type(Price.class));

      for (Long cents : new Long[] {null, 0L, 1999L, 50L}) {
        assertThat(codec.decode(codec.encode(new Price(cents)))).isEqualTo(new Price(cents));
      }
    }

    @Test
    void aMaskedTextIsNeitherReplayedNorStoredAndIsReportedOnce() throws Exception {
      Replay.Codec codec = service(type(Contact.class));

      assertThat(codec.encode(new Contact(null))).isNotNull();
      assertThat(codec.encode(new Contact("13912345678"))).isNull();
      assertThat(codec.encode(new Contact("13700001111"))).isNull();

      assertThat(log.getAll())
          .containsOnlyOnce("Shop.pay()")
          .contains("ERROR", "Contact.phone", "masked")
          .doesNotContain("13912345678");
    }

    @Test
    void otherWaysToHideATextAreRefusedToo() throws Exception {
      refused("Phones.numbers", new Phones(List.of("13912345678")), type(Phones.class));
      refused("Card.number", new Card("4242424242"), type(Card.class));
      refused("Token.secret", new Token("hunter2"), type(Token.class));
    }

    @Test
    void numbersKeepTheirClassAndDigitsWhereObjectIsDeclared() throws Exception {
      for (Object data : List.of(LARGE, 7L, 0.1f, 0.1, Double.NaN, NOON, Set.of((short) 1))) {
        Map<String, Object> envelope = Map.of("data", data);
        assertThat(replay(envelope, ENVELOPE)).isEqualTo(envelope);
        assertThat(replay(new Loose(data), type(Loose.class))).isEqualTo(new Loose(data));
        assertThat(replay(AjaxResult.of(data), type(AjaxResult.class)))
            .isInstanceOf(AjaxResult.class)
            .isEqualTo(AjaxResult.of(data));
      }
    }

    @Test
    void aClassThatTheDeclaredTypeDoesNotNameIsRefused() throws Exception {
      refused("Loose.content", new Loose(LINE), type(Loose.class));
      refused("Results$Dog", new Dog(), type(Animal.class));
      refused("Box.content", new Box<>(List.of(new Dog())), type(Box.class, list(Animal.class)));
      refused("Results$Paged", new Paged(), list(String.class));
    }

    @Test
    void sealedTypesAndEnumsComeBackHoweverTheyAreWritten() throws Exception {
      comesBack(new Attempt(new Paid<>(LINE)));
      comesBack(new Attempt(new Declined<>("no funds")));
      comesBack(new Graded(Status.PAID, Tier.GOLD));
      comesBack(new Graded(null, Tier.GOLD));
      comesBack(new Graded(null, Tier.SILVER));
      assertThat(log.getAll()).doesNotContain("result_unavailable");
    }

    @Test
    void aFieldThatCanNeverComeBackIsToldAtStartUp() throws Exception {
      comesBack(new Told(new Name("Ann")));
      service(type(Result.class, Open.class));

      assertThat(log.getAll())
          .contains("WARN", "Shop.pay()", "Open.things", "sealed")
          .doesNotContain("Told.thing");
    }

    @Test
    void untidyClassesComeBack() throws Exception {
      comesBack(new Names(true, true, 7, "Ann"));
      comesBack(new Flag(true));
      comesBack(new Total(1999));
      comesBack(new Trimmed("a\tb"));
      comesBack(new Defaults("", null));
      comesBack(new Row(1, LARGE));
      comesBack(new Viewed("a", "b"));
      comesBack(new Numbers(Double.NaN, Float.NEGATIVE_INFINITY, 1L, ' ', LARGE));
      comesBack(new Stamped(NOON, ZonedDateTime.parse("2030-07-02T03:04:05+02:00[Europe/Paris]")));
      comesBack(new Times(null, null, null, null, Timestamp.valueOf(NOON.withNano(1))));
      comesBack(new Inner(new Fixed(true, 7, "Ann"), new Rounded(LINE.price())));
      comesBack(new Result<>(0, List.of(new Price(5L))), type(Result.class, list(Price.class)));
    }

    @Test
    void aConstructorThatChangesItsArgumentsIsRefused() throws Exception {
      refused("Gross.cents", new Gross(100), type(Gross.class));
    }

    @Test
    void aKeyThatJacksonWritesButCannotReadIsRefused() throws Exception {
      refused("cannot be read back", Map.of("\uDC00", 1), ENVELOPE);
    }

    @Test
    void setsKeepTheirOrderAndStaySets() throws Exception {
      Set<String> tags = new LinkedHashSet<>(List.of("z", "a", "m"));

      comesBack(tags, type(Set.class, String.class));
      assertThat(replay(tags, type(Collection.class, String.class))).isEqualTo(tags);
    }

    @Test
    void applicationWideSerializersChangeNothing() throws Exception {
      results = resultsBy(mappers.writing(Long.class, cents -> BigDecimal.valueOf(cents, 2)));
      comesBack(new Numbers(0, 0, 1999L, 'a', null));

      results = resultsBy(mappers.writing(Long.class, n -> BigDecimal.valueOf(n == 13 ? 14 : n)));
      comesBack(new Numbers(0, 0, 13L, 'a', null));
      comesBack(List.of(13L), list(Long.class));

      results = resultsBy(mappers.withoutSeconds());
      comesBack(new Box<>(NOON), type(Box.class, LocalDateTime.class));
    }

    @Test
    void whatIsLeftOutOnPurposeIsInNoForm() throws Exception {
      User user = new User();
      user.setHash("hidden");
      user.setPassword("hidden");
      user.setSession("hidden");
      user.setSecretAnswer("hidden");
      user.setPin(4711);

      for (Object balance : List.of(1, LARGE)) {
        user.setBalance(balance);
        User expected = new User();
        expected.setBalance(balance);

        assertThat(replay(user, type(User.class))).isEqualTo(expected);
        assertThat(stored(user, type(User.class))).doesNotContain("hidden", "4711");
      }
    }

    @Test
    void aGetterThatNeedsAFieldWhichIsLeftOutIsRefused() throws Exception {
      comesBack(new Sold(null));
      refused("Sold.line", new Sold(LINE), type(Sold.class));
      assertThat(read("1V{\"title\":null,\"gone\":1}", type(Sold.class))).isEqualTo(new Sold(null));
    }

    @Test
    void aGetterMayReadTheClockBesideAFieldWhichIsLeftOut() throws Exception {
      Ticket ticket = new Ticket();
      comesBack(ticket);
      assertThat(stored(ticket, type(Ticket.class))).startsWith("1V");

      ticket.bonus = 600;
      refused("Ticket.bonus", ticket, type(Ticket.class));
    }

    @Test
    void aFieldWithoutAGetterCountsWhateverEqualsSays() throws Exception {
      Replay.Codec handler = results.of(type(Invoice.class), "Api.pay()", true);

      comesBack(INVOICE);
      comesBack(Set.of(INVOICE), type(Set.class, Invoice.class));
      assertThat(handler.decode(handler.encode(INVOICE))).hasToString(INVOICE.toString());
    }

    @Test
    void aCachedHashOrTextIsNoLoss() throws Exception {
      Set<Sku> hashed = new LinkedHashSet<>(List.of(new Sku()));

      assertThat(stored(hashed.iterator().next(), type(Sku.class)))
          .isEqualTo("1V{\"code\":\"tea\",\"label\":\"#tea\"}");
    }

    @Test
    void aTreeIsEqualByItsJson() throws Exception {
      for (Object content : List.of(5L, new BigDecimal("19.99"), 0.1f, "a", new byte[] {1})) {
        Object tree = mappers.tree(Map.of("a", List.of(content)));

        assertThat(stored(tree, node())).isEqualTo("1V" + tree);
        assertThat(stored(new Box<>(tree), type(Box.class, node()))).startsWith("1V");
        comesBack(tree);
        comesBack(mappers.tree(content), node());
        comesBack(new Box<>(tree), type(Box.class, node()));
      }
      comesBack(new Box<>(null), type(Box.class, node()));
    }

    @Test
    void anObjectInATreeComesBackAsItsJson() throws Exception {
      Object tree =
          mappers == Mappers.JACKSON_2
              ? com.fasterxml.jackson.databind.node.JsonNodeFactory.instance
                  .arrayNode()
                  .addPOJO(NOON)
              : tools.jackson.databind.node.JsonNodeFactory.instance.arrayNode().addPOJO(NOON);

      assertThat(replay(tree, node())).hasToString("[\"" + NOON + "\"]");
    }

    @Test
    void aTreeKeepsDecimalsThatADoubleWouldNot() throws Exception {
      Object tree = mappers.tree(Map.of("a", Arrays.asList(LARGE, LINE.price(), 1e-4, 5L, null)));
      List<Object> trees = Arrays.asList(tree, mappers.tree(Optional.empty()), null);

      assertThat(replay(tree, node())).isEqualTo(tree).hasToString(tree.toString());
      assertThat(replay(trees, type(List.class, node()))).isEqualTo(trees);
      assertThat(stored(mappers.tree(LARGE), node()))
          .isEqualTo("1F[\"tree\",\"decimal:" + LARGE + "\"]");
      unreadable("digits", "{\"a\":" + LARGE + "}", node());
      assertThatIOException().isThrownBy(() -> read("1F[\"tree\",[\"map\"]]", type(Line.class)));
    }

    @Test
    void aRowStillIgnoresCase() throws Exception {
      Map<String, Object> row = new LinkedCaseInsensitiveMap<>();
      row.put("CENTS", 1999);

      assertThat(stored(row, ENVELOPE))
          .isEqualTo("1F[\"any-case-map\",\"text:CENTS\",\"int:1999\"]");
      List<?> rows = (List<?>) replay(List.of(row), type(List.class, ENVELOPE));
      assertThat(((Map<?, ?>) rows.get(0)).get("cents")).isEqualTo(1999);
      refused("ignores case", Collections.unmodifiableMap(row), ENVELOPE);
      assertThat(results.of(ENVELOPE, "Api.row()", true).encode(row))
          .asString(UTF_8)
          .isEqualTo("1V{\"CENTS\":1999}");
    }

    @Test
    void aComparatorIsRefusedExceptInAResponseBody() throws Exception {
      Map<String, Object> map = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
      map.put("a", 1);
      Set<Integer> set = new TreeSet<>(Comparator.reverseOrder());
      set.add(1);

      refused("comparator", map, ENVELOPE);
      refused("comparator", set, type(Set.class, Integer.class));
      refused("comparator", set, type(SortedSet.class, Integer.class));
      refused(
          "comparator", new PriorityQueue<>(List.of(1, 3, 2)), type(Queue.class, Integer.class));
      assertThat(results.of(ENVELOPE, "Api.row()", true).encode(map)).isNotNull();
      assertThat(stored(new TreeMap<>(Map.of("a", 1, "A", 2)), ENVELOPE))
          .isEqualTo("1V{\"A\":2,\"a\":1}");
      assertThat(stored(ImmutableSortedMap.of("a", 1), ENVELOPE)).isEqualTo("1V{\"a\":1}");
      assertThat(stored(ImmutableList.of("a"), list(String.class))).isEqualTo("1V[\"a\"]");
    }

    private ResolvableType node() {
      return type(
          mappers == Mappers.JACKSON_2
              ? com.fasterxml.jackson.databind.JsonNode.class
              : tools.jackson.databind.JsonNode.class);
    }

    @Test
    void aMixInOrTheOwningFieldMayLeaveAFieldOutToo() throws Exception {
      Parent parent = new Parent();
      parent.getChildren().add(new Child());
      parent.getChildren().get(0).setParent(parent);
      results = resultsBy(mappers.mixing(Dog.class, WithoutName.class));
      Dog dog = new Dog();
      dog.setName("hidden");

      assertThat(stored(parent, type(Parent.class))).isEqualTo("1V{\"children\":[{}]}");
      assertThat(stored(dog, type(Dog.class))).isEqualTo("1V{\"tricks\":3}");
    }

    @Test
    void whatJsonGivesBackIsStoredAsThatJson() throws Exception {
      assertThat(stored(new Id(Long.MAX_VALUE), type(Id.class)))
          .isEqualTo("1V{\"id\":\"9223372036854775807\"}");
      assertThat(stored(new Contact("112"), type(Contact.class)))
          .isEqualTo("1V{\"phone\":\"112\"}");
      assertThat(replay(new Contact("112"), type(Contact.class))).isEqualTo(new Contact("112"));
      assertThat(stored(new Price(0L), type(Price.class))).isEqualTo("1V{\"cents\":0.00}");
      assertThat(stored(Map.of("rate", 0.5), ENVELOPE)).isEqualTo("1V{\"rate\":0.5}");
      assertThat(stored(new Stamped(NOON.withSecond(0).withNano(0), null), type(Stamped.class)))
          .isEqualTo("1V{\"local\":\"2030-01-02 12:00\",\"zoned\":null}");
    }

    @Test
    void theFormByFieldsIsFixedAndSurvivesAChangeOfTheClass() throws Exception {
      Object value = new Box<>(Map.of("a", List.of(7L, Optional.of(LARGE))));
      String form =
          """
          1F["object",{"content":["map","text:a",["list","long:7",["optional","decimal:12345678901234567.10"]]]}]""";

      assertThat(stored(value, type(Box.class, ENVELOPE))).isEqualTo(form);
      assertThat(read(form, type(Box.class, ENVELOPE))).isEqualTo(value);
      assertThat(read("1F[\"object\",{\"gone\":\"int:1\",\"name\":\"text:a\"}]", type(Line.class)))
          .isEqualTo(new Line("a", null));
      assertThatIOException()
          .isThrownBy(() -> read("1F[\"object\",{\"name\":\"int:1\"}]", type(Line.class)));
    }

    @Test
    void subtypesOfOneSimpleNameAreKeptApart() throws Exception {
      for (Transfer failed :
          List.of(new Transfer.Card.Failed("limit"), new Transfer.Bank.Failed("limit"))) {
        Settlement settlement = new Settlement(failed);

        assertThat(replay(settlement, type(Settlement.class))).isEqualTo(settlement);
      }
    }

    @Test
    void aSubtypeThatHasSinceGotANamesakeIsNotGuessed() {
      String form = "1F[\"object\",{\"transfer\":[\"subtype\",\"Failed\",[\"object\",{}]]}]";

      assertThatIOException().isThrownBy(() -> read(form, type(Settlement.class)));
    }

    @Test
    void theFormByFieldsCannotChooseAClass() {
      for (String name : List.of("Line", Line.class.getName())) {
        String form = "1F[\"object\",{\"%s\":[\"subtype\",\"" + name + "\",[\"object\",{}]]}]";

        assertThatIOException()
            .isThrownBy(() -> read(form.formatted("content"), type(Loose.class)));
        assertThatIOException()
            .isThrownBy(() -> read(form.formatted("outcome"), type(Attempt.class)));
      }
    }

    @Test
    void jsonThatWasStoredUncheckedIsNotHandedOutWhereItShowsALoss() {
      unreadable("Price.cents", "{\"cents\":19.99}", type(Price.class));
      unreadable("Price.cents", "[{\"cents\":0.50}]", list(Price.class));
      unreadable("Contact.phone", "{\"phone\":\"139****5678\"}", type(Contact.class));
      unreadable("digits", "{\"data\":12345678901234567.10}", ENVELOPE);
      unreadable("Flag.isPaid", "{\"paid\":true}", type(Flag.class));
      unreadable("Total.cents", "{\"amount\":\"19.99\"}", type(Total.class));
    }

    @Test
    @SuppressWarnings("JavaUtilDate")
    void aHandlersResultIsReplayedIfItsClientIsSentTheSame() throws Exception {
      Times times = new Times(null, null, null, null, new Date(0));
      for (Object body : List.of(new Contact("13912345678"), AjaxResult.of(List.of(LINE, times)))) {
        Replay.Codec codec = results.of(type(body.getClass()), "Api.pay()", true);

        byte[] stored = codec.encode(body);

        assertThat(mappers.send(codec.decode(stored))).isEqualTo(mappers.send(body));
        assertThat(new String(stored, UTF_8)).doesNotContain("13912345678");
      }
      assertThat(results.of(type(Animal.class), "Api.pet()", true).encode(new Dog())).isNull();
    }

    @Test
    void ordinaryResultsAreProvenAndNeedNotBeReadBack() {
      JsonCodec json = (JsonCodec) JsonCodec.of(Mappers.beans(mappers.usual()), 10_000);
      Map<Object, ResolvableType> results =
          Map.of(
              new Result<>(0, List.of(LINE)),
              type(Result.class, list(Line.class)),
              new Groups(Set.of("a"), Map.of("a", LINE), List.of()),
              type(Groups.class),
              new Numbers(1, 2, 3L, 'a', LARGE),
              type(Numbers.class),
              new Times(null, null, null, null, null),
              type(Times.class),
              new Id(1L),
              type(Id.class),
              new Animal(),
              type(Animal.class),
              Map.of("code", 200, "data", List.of("a")),
              ENVELOPE);

      assertThat(results)
          .allSatisfy(
              (value, type) ->
                  assertThat(ProvenValues.of(new Place(type, json.classes), json)).accepts(value));
    }

    private void comesBack(Object value) throws Exception {
      comesBack(value, type(value.getClass()));
    }

    private void comesBack(Object value, ResolvableType type) throws Exception {
      assertThat(replay(value, type)).hasToString(value.toString());
    }

    private void refused(String field, Object value, ResolvableType type) throws Exception {
      assertThat(service(type).encode(value)).as(field).isNull();
      assertThat(log.getAll()).contains(field);
    }

    private void unreadable(String field, String json, ResolvableType type) {
      assertThatIOException()
          .isThrownBy(() -> read("1V" + json, type))
          .withMessageContaining(field);
    }

    private Object replay(Object value, ResolvableType type) throws Exception {
      return read(stored(value, type), type);
    }

    private String stored(Object value, ResolvableType type) throws Exception {
      byte[] stored = service(type).encode(value);
      assertThat(stored).as(() -> value + log.getAll()).isNotNull();
      return new String(stored, UTF_8);
    }

    private Object read(String stored, ResolvableType type) throws Exception {
      return service(type).decode(stored.getBytes(UTF_8));
    }

    private Replay.Codec service(ResolvableType type) {
      return results.of(type, "Shop.pay()", false);
    }
  }

  @Test
  void theApplicationsOwnCodecIsCheckedAndNeverBypassed(CapturedOutput log) throws Exception {
    ResultCodec rounding =
        new ResultCodec() {
          @Override
          public byte[] encode(Object value, Type type) {
            return new byte[] {((Line) value).price().byteValue()};
          }

          @Override
          public Object decode(byte[] stored, Type type) {
            return new Line("tea", BigDecimal.valueOf(stored[0]));
          }
        };
    Replay.Codec codec = resultsBy(rounding).of(type(Line.class), "Shop.pay()", false);

    assertThat(codec.encode(new Line("tea", BigDecimal.TEN))).containsExactly('1', 'V', 10);
    assertThat(codec.encode(LINE)).isNull();
    assertThat(log.getAll()).contains("Shop.pay()", "Line.price");
  }

  @Test
  void aLibrarysValueIsEqualAsItsLibrarySays() throws Exception {
    StringValue message = StringValue.of("a");

    assertThat(lossOf(message, StringValue.parseFrom(message.toByteArray()))).isNull();
    assertThat(lossOf(message, StringValue.of("b"))).isNotNull();
    assertThat(lossOf(HashMultiset.create(List.of(1, 2)), ImmutableMultiset.of(2, 1))).isNull();
    assertThat(lossOf(new JsonPrimitive(5L), JsonParser.parseString("5"))).isNull();
    assertThat(lossOf(new JsonPrimitive(LARGE), new JsonPrimitive(LARGE.doubleValue())))
        .isNotNull();
    assertThat(
            lossOf(
                ImmutableListMultimap.of("a", 1),
                LinkedListMultimap.create(ImmutableListMultimap.of("a", 1))))
        .isNull();
  }

  @Test
  void aLibrarysContainerIsComparedByItsElementsFields() {
    List<Function<Object, Object>> containers =
        List.of(
            each -> ImmutableListMultimap.of("a", each),
            each -> ImmutableTable.of("a", "b", each),
            com.google.common.base.Optional::of,
            each -> io.vavr.collection.Vector.of(each),
            each -> io.vavr.collection.HashMap.of("a", each));
    Invoice same = new Invoice(7L, Instant.EPOCH, new BigDecimal("19.99"));
    Invoice unpaid = new Invoice(7L, null, BigDecimal.ZERO);

    for (Function<Object, Object> of : containers) {
      assertThat(lossOf(of.apply(INVOICE), of.apply(same))).isNull();
      assertThat(lossOf(of.apply(INVOICE), of.apply(unpaid)))
          .hasMessageContaining("Invoice.paidAt");
    }
  }

  private static Loss lossOf(Object value, Object copy) {
    return Comparison.of(new ResultClasses(), value, copy);
  }

  private static StoredResults resultsBy(Object bean) {
    return new StoredResults(Mappers.beans(bean), 10_000);
  }

  private static ResolvableType list(Class<?> element) {
    return type(List.class, element);
  }

  static ResolvableType type(Class<?> raw, Class<?>... arguments) {
    return arguments.length == 0
        ? ResolvableType.forClass(raw)
        : ResolvableType.forClassWithGenerics(raw, arguments);
  }

  static ResolvableType type(Class<?> raw, ResolvableType argument) {
    return ResolvableType.forClassWithGenerics(raw, argument);
  }
}
