package dev.idempotent.spring.internal.key;

import java.math.BigDecimal;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalAmount;
import java.util.Calendar;
import java.util.Currency;
import java.util.Date;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The values that count by their text, which is the same on every JVM. */
final class Scalars {

  private static final int MAX_PLAIN_SCALE = 100;

  private Scalars() {}

  /** Returns null for any other value. */
  static @Nullable String text(Object value) {
    if (value instanceof CharSequence
        || value instanceof UUID
        || value instanceof Currency
        || value instanceof Boolean
        || value instanceof Character) {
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
    boolean fromJdk = value.getClass().getName().startsWith("java.");
    return fromJdk
            && (value instanceof Number
                || value instanceof TemporalAccessor
                || value instanceof TemporalAmount)
        ? value.toString()
        : null;
  }

  @SuppressWarnings("JavaUtilDate") // java.sql.Date and Time refuse toInstant().
  private static Instant instant(Date date) {
    return date instanceof Timestamp ? date.toInstant() : Instant.ofEpochMilli(date.getTime());
  }
}
