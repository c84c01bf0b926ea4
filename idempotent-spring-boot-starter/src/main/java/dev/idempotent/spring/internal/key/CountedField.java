package dev.idempotent.spring.internal.key;

import dev.idempotent.internal.guard.FormerKey;
import java.lang.reflect.Field;
import org.jspecify.annotations.Nullable;

/** A field that may count in a fingerprint, with all about it that is the same for each object. */
final class CountedField {

  private final Field field;
  private final byte[] encodedName;
  private final boolean wholeNumber;
  private final boolean primitive;
  private final boolean lazy;
  private final boolean stamp;

  CountedField(Field field, boolean stamp) {
    Class<?> type = field.getType();
    this.field = field;
    this.encodedName = Encoder.encode(field.getName());
    this.wholeNumber = type == int.class || type == long.class;
    this.primitive = type.isPrimitive();
    this.lazy = type.getName().equals("kotlin.Lazy");
    this.stamp = stamp;
  }

  String name() {
    return field.getName();
  }

  byte[] encodedName() {
    return encodedName;
  }

  boolean isWholeNumber() {
    return wholeNumber;
  }

  /** Reads such a field without boxing it. */
  long wholeNumber(Object owner) {
    try {
      return field.getLong(owner);
    } catch (IllegalAccessException impossible) {
      throw new IllegalStateException(impossible);
    }
  }

  /** Returns null if it does not count. */
  @Nullable Object value(Object owner, Reading reading) {
    Object value = ClassLayout.read(field, owner);
    // Without the defaults, adding an optional field to a class changes no fingerprint.
    return value == null || (primitive && isDefault(value)) || isLeftOutOf(reading) ? null : value;
  }

  /** Is asked only of a field that is set, since the reading notes the answer. */
  boolean isLeftOutOf(Reading reading) {
    // Kotlin's "by lazy" holds a function until it is first read, and only what is derived.
    return (lazy && reading.revises(FormerKey.Kind.SAME))
        || (stamp && reading.leavesOutStamp(field));
  }

  private static boolean isDefault(Object value) {
    return value.equals(false) || (value instanceof Number number && number.doubleValue() == 0);
  }
}
