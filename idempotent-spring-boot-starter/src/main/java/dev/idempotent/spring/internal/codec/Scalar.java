package dev.idempotent.spring.internal.codec;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Base64;
import java.util.Currency;
import java.util.Date;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/**
 * A value of the JDK's that has an exact form as text. The labels are stored, so they never change.
 *
 * @param empty the text of the value that a mapper may leave out
 * @param hard the text of a value that loses something under any format; null if we never take
 *     Jackson's word for this type
 */
record Scalar(
    String label,
    Function<String, Object> parse,
    Function<Object, String> print,
    @Nullable String empty,
    @Nullable String hard) {

  private static final Map<Class<?>, Scalar> BY_CLASS = new HashMap<>();
  private static final Map<String, Scalar> BY_LABEL = new HashMap<>();

  static {
    String day = "1931-11-23";
    String time = "23:58:57.123456789";
    String both = day + "T" + time;
    add(String.class, "text", text -> text, "", " <Aa 1>\"é谢\n ");
    add(Boolean.class, "boolean", Boolean::valueOf, "false", "true");
    add(Character.class, "char", text -> text.charAt(0), "\0", " ");
    add(Byte.class, "byte", Byte::valueOf, "0", "-127");
    add(Short.class, "short", Short::valueOf, "0", "-32767");
    add(Integer.class, "int", Integer::valueOf, "0", "-2147483647");
    add(Long.class, "long", Long::valueOf, "0", "-9223372036854775807");
    add(Float.class, "float", Float::valueOf, "0", "-1.2345678E-9");
    add(Double.class, "double", Double::valueOf, "0", "-1.2345678901234567E-9");
    add(BigInteger.class, "integer", BigInteger::new, "0", "-123456789012345678901");
    add(BigDecimal.class, "decimal", BigDecimal::new, "0", "-12345678901234567.0123456789010");
    add(UUID.class, "uuid", UUID::fromString, "0-0-0-0-0", "f1234567-89ab-4def-8123-456789abcdef");
    add(Instant.class, "instant", Instant::parse, "1970-01-01T00:00:00Z", both + "Z");
    add(LocalDate.class, "day", LocalDate::parse, "1970-01-01", day);
    add(LocalTime.class, "time", LocalTime::parse, "00:00", time);
    add(LocalDateTime.class, "local", LocalDateTime::parse, "1970-01-01T00:00", both);
    add(OffsetDateTime.class, "offset", OffsetDateTime::parse, day + "T00:00Z", both + "-03:30");
    add(
        ZonedDateTime.class,
        "zoned",
        ZonedDateTime::parse,
        day + "T00:00Z",
        both + "+09:00[Japan]");
    add(Duration.class, "duration", Duration::parse, "PT0S", "-PT25H1.123456789S");
    add(OffsetTime.class, "offset-time", OffsetTime::parse, Object::toString);
    add(YearMonth.class, "month", YearMonth::parse, Object::toString);
    add(Period.class, "period", Period::parse, Object::toString);
    add(ZoneId.class, "zone", ZoneId::of, Object::toString);
    add(URI.class, "uri", URI::create, Object::toString);
    add(Currency.class, "currency", Currency::getInstance, Object::toString);
    add(Locale.class, "locale", Locale::forLanguageTag, Locale::toLanguageTag);
    add(byte[].class, "bytes", Base64.getDecoder()::decode, Base64.getEncoder()::encodeToString);
    addDates();
  }

  static @Nullable Scalar of(Class<?> type) {
    return BY_CLASS.get(
        ZoneId.class.isAssignableFrom(type)
            ? ZoneId.class
            : ClassUtils.resolvePrimitiveIfNecessary(type));
  }

  static @Nullable Scalar labelled(String label) {
    return BY_LABEL.get(label);
  }

  @SuppressWarnings("JavaUtilDate")
  private static void addDates() {
    Function<Object, String> millis = date -> String.valueOf(((Date) date).getTime());
    Function<String, Object> date = text -> new Date(Long.parseLong(text));
    add(Date.class, new Scalar("date", date, millis, "0", "-1202601662877"));
    add(java.sql.Date.class, "sql-date", text -> new java.sql.Date(Long.parseLong(text)), millis);
    add(Time.class, "sql-time", text -> new Time(Long.parseLong(text)), millis);
    add(
        Timestamp.class,
        "timestamp",
        text -> Timestamp.from(Instant.parse(text)),
        stamp -> stamp.toInstant().toString());
  }

  private static void add(
      Class<?> type, String label, Function<String, Object> parse, String empty, String hard) {
    add(type, new Scalar(label, parse, Object::toString, empty, hard));
  }

  private static <T> void add(
      Class<T> type,
      String label,
      Function<String, Object> parse,
      Function<? super T, String> print) {
    add(type, new Scalar(label, parse, value -> print.apply(type.cast(value)), null, null));
  }

  private static void add(Class<?> type, Scalar scalar) {
    BY_CLASS.put(type, scalar);
    BY_LABEL.put(scalar.label, scalar);
  }
}
