package dev.idempotent.spring.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;

import dev.idempotent.internal.guard.Replay;
import dev.idempotent.spring.internal.codec.Results.*;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Date;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.Supplier;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.core.ResolvableType;

/** Judged by the results' own {@code equals} and {@code toString}, not by our comparison. */
class GeneratedResultsTest {

  private static final int RESULTS = 1_500;

  private final Random random = new Random(Long.getLong("seed", 20_301));

  @ParameterizedTest
  @EnumSource
  void aReplayIsEqualOrRefusedAndMostAreReplayed(Mappers mappers) throws Exception {
    StoredResults results = new StoredResults(Mappers.beans(mappers.usual()), 100_000);
    Map<Class<?>, Replay.Codec> codecs = new HashMap<>();
    int replayed = 0;

    for (int i = 0; i < RESULTS; i++) {
      Object data = data();
      Result<?> result = new Result<>(random.nextInt(2), data);
      Replay.Codec codec =
          codecs.computeIfAbsent(
              data.getClass(),
              type -> results.of(ResolvableType.forClassWithGenerics(Result.class, type)));
      byte[] stored = codec.encode(result);
      if (stored != null) {
        assertThat(codec.decode(stored)).isEqualTo(result).hasToString(result.toString());
        replayed++;
      }
    }

    assertThat(replayed).isBetween(RESULTS * 9 / 10, RESULTS - 1);
  }

  private Object data() {
    return switch (random.nextInt(14)) {
      case 0 -> line();
      case 1 -> new Price(maybe(this::whole));
      case 2 -> new Contact(maybe(this::text));
      case 3 ->
          new Names(random.nextBoolean(), maybe(random::nextBoolean), random.nextInt(), text());
      case 4 -> new Defaults(maybe(this::text), maybe(() -> random.nextInt(3)));
      case 5 -> new Loose(anything(3));
      case 6 -> new Row(whole(), anything(2));
      case 7 -> new Stamped(maybe(() -> zoned().toLocalDateTime()), maybe(this::zoned));
      case 8 -> new Attempt(one(new Paid<>(line()), new Declined<>(text()), null));
      case 9 -> new Trimmed(maybe(this::text));
      case 10 -> new Id(maybe(this::whole));
      case 11 ->
          new Groups(new LinkedHashSet<>(list(this::text)), map(this::line), list(this::line));
      case 12 -> new Numbers(real(), (float) real(), maybe(this::whole), letter(), decimal());
      default ->
          new Times(
              maybe(this::instant),
              maybe(() -> zoned().toOffsetDateTime()),
              maybe(this::zoned),
              maybe(() -> Duration.ofNanos(whole())),
              maybe(() -> one(Date.from(instant()), Timestamp.from(instant()))));
    };
  }

  private Object anything(int depth) {
    return switch (random.nextInt(depth == 0 ? 7 : 10)) {
      case 0 -> maybe(this::text);
      case 1 -> whole();
      case 2 -> random.nextInt();
      case 3 -> decimal();
      case 4 -> real();
      case 5 -> one(true, 'c', (byte) 1, 0.1f, new UUID(whole(), whole()), instant());
      case 6 -> one(BigInteger.valueOf(whole()), zoned(), "", Tier.GOLD, line());
      case 7 -> list(() -> anything(depth - 1));
      case 8 -> new LinkedHashSet<>(list(() -> anything(0)));
      default -> map(() -> anything(depth - 1));
    };
  }

  private Line line() {
    return new Line(maybe(this::text), maybe(this::decimal));
  }

  private String text() {
    return one("", " ", "null", "NaN", "13912345678", "a\tb", "绿茶😀", "long:7", "x" + letter());
  }

  private char letter() {
    return one(' ', '"', '\0', (char) random.nextInt(0x10000));
  }

  private long whole() {
    return one(0L, 50L, 1999L, Long.MIN_VALUE, random.nextLong() >> random.nextInt(64));
  }

  private double real() {
    return one(-0.0, 0.1, Double.NaN, 1 / 0.0, Double.longBitsToDouble(random.nextLong()));
  }

  private BigDecimal decimal() {
    return BigDecimal.valueOf(whole(), random.nextInt(-3, 20));
  }

  private Instant instant() {
    long years = one(100L, 100L, 20_000L);
    long seconds = random.nextLong(-years * 31_536_000, years * 31_536_000);
    return Instant.ofEpochSecond(
        one(seconds, seconds / 60 * 60), one(0, random.nextInt(999_999_999)));
  }

  private ZonedDateTime zoned() {
    return instant().atZone(ZoneId.of(one("UTC", "Z", "+05:45", "GMT+8", "Europe/Paris")));
  }

  private <T> List<T> list(Supplier<T> element) {
    List<T> list = new ArrayList<>();
    for (int size = random.nextInt(4); size > 0; size--) {
      list.add(maybe(element));
    }
    return list;
  }

  private <T> Map<String, T> map(Supplier<T> value) {
    Map<String, T> map = new LinkedHashMap<>();
    list(value).forEach(each -> map.put(text(), each));
    return map;
  }

  private <T> T maybe(Supplier<T> value) {
    return random.nextInt(5) == 0 ? null : value.get();
  }

  @SafeVarargs
  private <T> T one(T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
