package dev.idempotent.spring.internal.key;

import java.math.BigDecimal;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalAmount;
import java.util.Calendar;
import java.util.Currency;
import java.util.Date;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The values that count by their text, which is the same on every JVM. */
final class Scalars {

  private static final int MAX_PLAIN_SCALE = 100;

  private static final List<Class<?>> ANYONES =
      List.of(
          CharSequence.class,
          UUID.class,
          Currency.class,
          Boolean.class,
          Character.class,
          Enum.class,
          BigDecimal.class,
          Date.class,
          Calendar.class);

  private static final List<Class<?>> THE_JDKS =
      List.of(Number.class, TemporalAccessor.class, TemporalAmount.class);

  private static final ClassValue<Boolean> IS_SCALAR =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return ANYONES.stream().anyMatch(scalar -> scalar.isAssignableFrom(type))
              || (type.getName().startsWith("java.")
                  && THE_JDKS.stream().anyMatch(scalar -> scalar.isAssignableFrom(type)));
        }
      };

  private Scalars() {}

  /** Returns null for any other value. */
  static @Nullable String text(Object value) {
    // Asking an object for interfaces that it lacks takes longer than this look-up.
    if (!IS_SCALAR.get(value.getClass())) {
      return null;
    }
    if (value instanceof CharSequence) {
      return value.toString();
    }
    if (value instanceof Enum<?> constant) {
      return constant.name();
    }
    if (value instanceof BigDecimal number) {
      BigDecimal shortest = number.stripTrailingZeros();
      return Math.abs((long) shortest.scale()) <= MAX_PLAIN_SCALE
          ? shortest.toPlainString()
          : shortest.toString();
    }
    if (value instanceof Date date) {
      return instant(date).toString();
    }
    if (value instanceof Calendar calendar) {
      return calendar.toInstant().toString();
    }
    return value.toString();
  }

  @SuppressWarnings("JavaUtilDate") // java.sql.Date and Time refuse toInstant().
  private static Instant instant(Date date) {
    return date instanceof Timestamp ? date.toInstant() : Instant.ofEpochMilli(date.getTime());
  }
}
