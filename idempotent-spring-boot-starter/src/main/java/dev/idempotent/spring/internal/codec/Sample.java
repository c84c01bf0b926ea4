package dev.idempotent.spring.internal.codec;

import dev.idempotent.spring.internal.codec.ResultClass.Part;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Made-up values of a declared type, to learn once what the mapper does to it. What we cannot make
 * up is null.
 */
enum Sample {
  /** Each field has all the digits and precision that it can have. */
  HARD,
  /** Each field is zero or empty. */
  EMPTY,
  /** Each field is null. */
  ABSENT,
  /** Texts are phone numbers and whole numbers are amounts, to set off masks and unit changes. */
  DIGITS,
  /** The same, but texts are e-mail addresses. */
  ADDRESS;

  /** An object, the objects in its fields, and no further. */
  private static final int LEVELS = 2;

  @Nullable Object of(Place place) {
    return of(place, LEVELS);
  }

  private @Nullable Object of(Place place, int levels) {
    Class<?> raw = place.raw;
    Scalar scalar = Scalar.of(raw);
    if (this == ABSENT && levels < LEVELS && !raw.isPrimitive()) {
      return null;
    } else if (scalar != null) {
      String text = textOf(scalar);
      return text == null ? null : scalar.parse().apply(text);
    } else if (raw.isEnum()) {
      Object[] all = raw.getEnumConstants();
      return all.length == 0 ? null : all[this == EMPTY ? 0 : all.length - 1];
    } else if (raw == Object.class) {
      return this == HARD ? List.of(" <A> ", 1, true, Map.of(" <K> ", List.of(""))) : "";
    } else if (ProvenValues.COLLECTIONS.contains(raw)) {
      Collection<@Nullable Object> elements = place.newCollection(raw == Set.class);
      elements.addAll(elements(place.element(), levels));
      return elements;
    } else if (raw == Map.class) {
      return map(place, levels);
    } else if (levels == 0 || !isBean(place)) {
      return null;
    }
    Map<String, @Nullable Object> values = new HashMap<>();
    for (Part part : place.fields.parts()) {
      values.put(part.name(), of(place.part(part), levels - 1));
    }
    return place.fields.create(values);
  }

  static boolean isBean(Place place) {
    return place.fields.open()
        && !Modifier.isAbstract(place.raw.getModifiers())
        && !Collection.class.isAssignableFrom(place.raw)
        && !Map.class.isAssignableFrom(place.raw);
  }

  private @Nullable String textOf(Scalar scalar) {
    if (this == EMPTY || this == ABSENT) {
      return scalar.empty();
    } else if (this == HARD) {
      return scalar.hard();
    }
    return switch (scalar.label()) {
      case "text" -> this == DIGITS ? "13812345678" : "ann.smith@example.com";
      case "int", "long", "integer" -> "1999";
      default -> scalar.hard();
    };
  }

  private List<@Nullable Object> elements(Place element, int levels) {
    List<@Nullable Object> elements = new ArrayList<>();
    for (Sample each : this == HARD ? List.of(HARD, EMPTY) : List.<Sample>of()) {
      elements.add(each.of(element, levels));
    }
    if (this == HARD) {
      elements.add(null);
    }
    return elements;
  }

  /** A mapper that drops empty values from a map also drops null. */
  private Object map(Place place, int levels) {
    Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
    if (this == HARD && ProvenValues.KEYS.contains(place.key().raw)) {
      map.put(HARD.of(place.key()), HARD.of(place.element(), levels));
      map.put(EMPTY.of(place.key()), null);
    }
    return map;
  }
}
