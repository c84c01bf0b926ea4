package dev.idempotent.spring.internal.compat;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Field;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.util.Assert;
import org.springframework.util.StringUtils;

@SuppressWarnings({
  "UnusedVariable",
  "UnusedMethod",
  "JavaUtilDate",
  "JavaTimeDefaultTimeZone"
}) // Only the class files are read.
class ConstructorStampsTest {

  static Stream<Arguments> classes() {
    return Stream.of(
        Arguments.of(Initializers.class, "at date id millis sequence timestamp"),
        Arguments.of(Defaulted.class, "at"),
        Arguments.of(Delegating.class, "at"),
        Arguments.of(BySetter.class, "at"),
        Arguments.of(AsLombokWritesIt.class, "at"),
        Arguments.of(OnlyLooksAtTheClock.class, ""));
  }

  @ParameterizedTest
  @MethodSource("classes")
  void theFieldsThatAreNewEachTimeAreFoundAndNoOthers(Class<?> type, String stamped) {
    assertThat(ConstructorStamps.among(List.of(type.getDeclaredFields())))
        .map(Field::getName)
        .containsExactlyInAnyOrder(StringUtils.tokenizeToStringArray(stamped, " "));
  }

  static class Initializers {
    private static final AtomicLong SEQUENCE = new AtomicLong();
    final LocalDateTime at = LocalDateTime.now().withNano(0);
    final String status = "NEW";
    final Date date = new Date();
    final String id = UUID.randomUUID().toString();
    final List<String> lines = new ArrayList<>();
    final long millis = System.currentTimeMillis();
    final long sequence = SEQUENCE.incrementAndGet();
    final Timestamp timestamp = new Timestamp(System.currentTimeMillis());
    final long cents;

    Initializers(long cents) {
      this.cents = cents;
    }
  }

  record Defaulted(String no, Instant at, long cents) {
    Defaulted {
      at = at == null ? Instant.now() : at;
    }
  }

  record Delegating(long cents, Instant at) {
    Delegating(long cents) {
      this(cents, Instant.now());
    }
  }

  static class BySetter {
    Instant at;
    long cents;

    BySetter(long cents) {
      setAt(Instant.now());
      this.cents = cents;
    }

    final void setAt(Instant at) {
      this.at = at;
    }
  }

  static class AsLombokWritesIt {
    final Instant at = $default$at();
    final long cents = $default$cents();

    private static Instant $default$at() {
      return Instant.now();
    }

    private static long $default$cents() {
      return 1;
    }
  }

  record OnlyLooksAtTheClock(long cents, LocalDate due, UUID id) {
    OnlyLooksAtTheClock {
      LocalDate today = LocalDate.now();
      if (due.isBefore(today)) {
        throw new IllegalArgumentException("past");
      }
      boolean soon = due.isBefore(LocalDate.now().plusDays(1));
      Assert.isTrue(soon || due.isAfter(LocalDate.now()), "too late");
      id = UUID.fromString(id.toString());
    }
  }
}
