package dev.idempotent.spring.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import dev.idempotent.internal.guard.Replay;
import java.io.InputStream;
import java.math.BigDecimal;
import java.net.URI;
import java.text.SimpleDateFormat;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TimeZone;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.core.ParameterizedTypeReference;
import org.springframework.core.ResolvableType;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.data.domain.Page;
import org.springframework.http.HttpEntity;
import org.springframework.http.ResponseEntity;
import org.springframework.web.servlet.ModelAndView;
import tools.jackson.databind.DefaultTyping;
import tools.jackson.databind.cfg.MapperBuilder;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsontype.BasicPolymorphicTypeValidator;
import tools.jackson.databind.module.SimpleModule;

/** Each mapper is set up as badly for storage as an application's may be. */
class StoredResultsTest {

  @Nested
  class Jackson3 extends AnyJackson {
    @Override
    Object mapper() {
      return JsonMapper.builder()
          .addModule(
              new SimpleModule() {
                @Override
                public void setupModule(SetupContext context) {
                  ((MapperBuilder<?, ?>) context.getOwner())
                      .activateDefaultTyping(
                          BasicPolymorphicTypeValidator.builder()
                              .allowIfBaseType(Object.class)
                              .build(),
                          DefaultTyping.NON_FINAL);
                }
              })
          .propertyNamingStrategy(tools.jackson.databind.PropertyNamingStrategies.SNAKE_CASE)
          .changeDefaultPropertyInclusion(
              all -> all.withValueInclusion(JsonInclude.Include.NON_EMPTY))
          .defaultDateFormat(new SimpleDateFormat("yyyy-MM-dd"))
          .defaultTimeZone(TimeZone.getTimeZone("Asia/Shanghai"))
          .build();
    }
  }

  @Nested
  class Jackson2 extends AnyJackson {
    @Override
    Object mapper() {
      ObjectMapper subclass = new ObjectMapper() {};
      return subclass
          .registerModule(new com.fasterxml.jackson.datatype.jsr310.JavaTimeModule())
          .registerModule(new com.fasterxml.jackson.datatype.jdk8.Jdk8Module())
          .activateDefaultTyping(
              subclass.getPolymorphicTypeValidator(), ObjectMapper.DefaultTyping.NON_FINAL)
          .setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .setDefaultPropertyInclusion(JsonInclude.Include.NON_EMPTY)
          .setDateFormat(new SimpleDateFormat("yyyy-MM-dd"))
          .setTimeZone(TimeZone.getTimeZone("Asia/Shanghai"));
    }
  }

  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  abstract static class AnyJackson {

    private static final Line LINE = new Line("绿茶", new BigDecimal("10.50"));

    private final StoredResults results;

    AnyJackson() {
      DefaultListableBeanFactory beans = new DefaultListableBeanFactory();
      beans.registerSingleton("mapper", mapper());
      results = new StoredResults(beans, 10_000);
    }

    abstract Object mapper();

    @Test
    void genericsAndRecordsComeBackEqual() throws Exception {
      comesBack(new Box<>(List.of(LINE)), new ParameterizedTypeReference<Box<List<Line>>>() {});
      comesBack(
          Map.of(7L, List.of(8L)), new ParameterizedTypeReference<Map<Long, List<Long>>>() {});
      comesBack(List.of(LINE), new ParameterizedTypeReference<List<? extends Line>>() {});
      comesBack(new Line[] {LINE}, new ParameterizedTypeReference<Line[]>() {});
      comesBack(new byte[] {0, -1}, new ParameterizedTypeReference<byte[]>() {});
      comesBack(new Box<>(null), new ParameterizedTypeReference<Box<Void>>() {});
      comesBack(Map.of("a", List.of(1)), new ParameterizedTypeReference<Map<String, Object>>() {});
    }

    @Test
    void anArrayOfAGenericTypeKeepsItsArguments() throws Exception {
      Replay.Codec codec = codec(new ParameterizedTypeReference<Box<Line>[]>() {});
      Box<?>[] boxes = {new Box<>(LINE)};

      assertThat(codec.decode(codec.encode(boxes))).isEqualTo(boxes);
    }

    @Test
    void emptyValuesAndTheScaleOfNumbersAreKept() throws Exception {
      comesBack(new Line("", new BigDecimal("1E+3")), new ParameterizedTypeReference<Line>() {});
      comesBack(new Box<>(List.of()), new ParameterizedTypeReference<Box<List<Line>>>() {});
      comesBack(new BigDecimal("0.10"), new ParameterizedTypeReference<BigDecimal>() {});
      comesBack(Long.MAX_VALUE, new ParameterizedTypeReference<Long>() {});
    }

    @Test
    @SuppressWarnings("JavaUtilDate")
    void timesKeepTheirPrecisionOffsetAndZone() throws Exception {
      comesBack(
          new Times(
              Instant.parse("2030-01-02T03:04:05.123456789Z"),
              OffsetDateTime.parse("2030-01-02T03:04:05-03:30"),
              ZonedDateTime.parse("2030-07-02T03:04:05+02:00[Europe/Paris]"),
              LocalDate.of(2030, 1, 2),
              Duration.ofNanos(1_000_000_001),
              new Date(1_900_000_000_123L)),
          new ParameterizedTypeReference<Times>() {});
    }

    @Test
    void readOnlyAndFinalFieldsComeBackAndWriteOnlyOnesAreNotStored() throws Exception {
      Replay.Codec codec = codec(new ParameterizedTypeReference<Account>() {});
      Account account = new Account();
      account.id = 7;
      account.password = "secret";
      account.getTags().add("new");

      byte[] stored = codec.encode(account);
      Account copy = (Account) codec.decode(stored);

      assertThat(copy.id).isEqualTo(7);
      assertThat(copy.getTags()).containsExactly("new");
      assertThat(new String(stored, UTF_8)).doesNotContain("secret");
      comesBack(new Created(7), new ParameterizedTypeReference<Created>() {});
    }

    @Test
    void nullAndAnEmptyOptionalStayApart() throws Exception {
      ParameterizedTypeReference<Optional<Line>> optional = new ParameterizedTypeReference<>() {};
      comesBack(Optional.of(LINE), optional);
      comesBack(Optional.empty(), optional);
      comesBack(null, optional);
      comesBack(null, new ParameterizedTypeReference<Line>() {});
      comesBack(null, new ParameterizedTypeReference<Void>() {});
      comesBack(
          new Box<>(Optional.of(LINE)), new ParameterizedTypeReference<Box<Optional<Line>>>() {});
    }

    @Test
    void aResponseEntityKeepsItsStatusAndHeadersButNoCookie() throws Exception {
      Replay.Codec codec = codec(new ParameterizedTypeReference<ResponseEntity<List<Line>>>() {});
      ResponseEntity.BodyBuilder created =
          ResponseEntity.created(URI.create("/orders/1")).header("X-Tag", "a", "b");

      byte[] stored =
          codec.encode(created.header("set-cookie", "session=secret").body(List.of(LINE)));

      assertThat(new String(stored, UTF_8)).doesNotContain("secret");
      assertThat(codec.decode(stored))
          .isEqualTo(
              ResponseEntity.created(URI.create("/orders/1"))
                  .header("X-Tag", "a", "b")
                  .body(List.of(LINE)));
      comesBack(
          ResponseEntity.status(299).build(),
          new ParameterizedTypeReference<ResponseEntity<Void>>() {});
    }

    @Test
    void subtypesThatTheDeclaredTypeListsByNameComeBack() throws Exception {
      comesBack(List.of(new Card("4242")), new ParameterizedTypeReference<List<Payment>>() {});
    }

    @Test
    void storedDataNeverChoosesAClass() throws Exception {
      Replay.Codec map = codec(new ParameterizedTypeReference<Map<String, Object>>() {});
      String name = Card.class.getName();

      assertThat(map.decode(bytes("1V{\"a\":[\"" + name + "\",{}]}")))
          .isEqualTo(Map.of("a", List.of(name, Map.of())));
      assertThatException()
          .isThrownBy(
              () ->
                  codec(new ParameterizedTypeReference<ByClassName>() {})
                      .decode(bytes("1V{\"any\":{\"@class\":\"" + Line.class.getName() + "\"}}")))
          .withMessageContaining("PolymorphicTypeValidator");
    }

    @Test
    void readsVersionOneAndRefusesALaterOneOrAnotherType() throws Exception {
      Replay.Codec codec =
          codec(new ParameterizedTypeReference<ResponseEntity<Optional<Line>>>() {});
      String head = "R\0\0\1\54\0\0\0\1\0\5X-Tag\0\1a";
      String body = "OV{\"product_name\":\"绿茶\",\"price\":10.50}";
      Object entity = ResponseEntity.status(300).header("X-Tag", "a").body(Optional.of(LINE));

      assertThat(codec.decode(bytes("1" + head + body))).isEqualTo(entity);
      assertThat(codec.encode(entity)).isEqualTo(bytes("1" + head + body));
      assertThatException().isThrownBy(() -> codec.decode(bytes("2" + head + body)));
      assertThatException().isThrownBy(() -> codec.decode(bytes("1" + body)));
    }

    @Test
    void writingStopsAtTheLimit() throws Exception {
      AtomicInteger read = new AtomicInteger();
      List<String> endless =
          new AbstractList<>() {
            @Override
            public String get(int index) {
              return "element " + read.incrementAndGet();
            }

            @Override
            public int size() {
              return Integer.MAX_VALUE;
            }
          };
      Replay.Codec text = codec(new ParameterizedTypeReference<String>() {});

      assertThat(codec(new ParameterizedTypeReference<List<String>>() {}).encode(endless)).isNull();
      assertThat(read).hasValueLessThan(5_000);
      assertThat(text.encode("x".repeat(9_996))).hasSize(10_000);
      assertThat(text.encode("x".repeat(9_997))).isNull();
    }

    @Test
    void typesThatCannotComeBackAreRefused() {
      refused("declare the exact type", new ParameterizedTypeReference<Object>() {});
      refused("declare the exact type", new ParameterizedTypeReference<ResponseEntity<?>>() {});
      refused("declare the exact type", new ParameterizedTypeReference<Box<?>>() {});
      refused("Page", new ParameterizedTypeReference<Page<Line>>() {});
      refused("Projection", new ParameterizedTypeReference<List<Projection>>() {});
      refused("NoCreator", new ParameterizedTypeReference<Box<NoCreator>>() {});
      refused("stream", new ParameterizedTypeReference<Stream<Line>>() {});
      refused("stream", new ParameterizedTypeReference<InputStream>() {});
      refused("stream", new ParameterizedTypeReference<ResponseEntity<ByteArrayResource>>() {});
      refused("ResponseEntity", new ParameterizedTypeReference<HttpEntity<Line>>() {});
      refused("ResponseEntity", new ParameterizedTypeReference<ModelAndView>() {});
      assertThatIllegalArgumentException()
          .isThrownBy(() -> results.of(ResolvableType.forClass(List.class)));
      assertThatIllegalArgumentException()
          .isThrownBy(() -> results.of(ResolvableType.forClass(Node.class)));
    }

    private void refused(String reason, ParameterizedTypeReference<?> type) {
      assertThatIllegalArgumentException()
          .as(type.getType().getTypeName())
          .isThrownBy(() -> codec(type))
          .withMessageContaining(reason);
    }

    private <T> void comesBack(T value, ParameterizedTypeReference<T> type) throws Exception {
      Replay.Codec codec = codec(type);
      assertThat(codec.decode(codec.encode(value))).isEqualTo(value);
    }

    private Replay.Codec codec(ParameterizedTypeReference<?> type) {
      return results.of(ResolvableType.forType(type));
    }

    private static byte[] bytes(String text) {
      return text.getBytes(UTF_8);
    }
  }

  record Line(String productName, BigDecimal price) {}

  record Created(@JsonProperty(access = JsonProperty.Access.READ_ONLY) long id) {}

  static class Account {
    @JsonProperty(access = JsonProperty.Access.READ_ONLY)
    long id;

    @JsonProperty(access = JsonProperty.Access.WRITE_ONLY)
    String password;

    private final List<String> tags = new ArrayList<>();

    public List<String> getTags() {
      return tags;
    }
  }

  record Box<T>(T content) {}

  record Node<T extends Node<T>>(T next) {}

  record Times(
      Instant at,
      OffsetDateTime offset,
      ZonedDateTime zoned,
      LocalDate day,
      Duration span,
      Date old) {}

  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
  @JsonSubTypes(@JsonSubTypes.Type(value = Card.class, name = "card"))
  interface Payment {}

  record Card(String number) implements Payment {}

  record ByClassName(@JsonTypeInfo(use = JsonTypeInfo.Id.CLASS) Object any) {}

  interface Projection {
    String getName();
  }

  static class NoCreator {
    NoCreator(Thread first, Thread second) {}

    NoCreator(Runnable first, Thread second) {}
  }
}
