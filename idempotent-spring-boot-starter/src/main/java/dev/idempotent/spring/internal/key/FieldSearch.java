package dev.idempotent.spring.internal.key;

import dev.idempotent.NotInFingerprint;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.core.ResolvableType;

/** Looks at start-up through the fields that a declared type has at any depth. */
public final class FieldSearch {

  private FieldSearch() {}

  /** Returns whether a constructor fills one from the clock or a random source. */
  public static boolean hasStamp(ResolvableType type) {
    return fieldsOf(type)
        .anyMatch(
            field ->
                !field.isAnnotationPresent(NotInFingerprint.class)
                    && ClassLayout.of(field.getDeclaringClass()).stamps().contains(field));
  }

  /** Returns the names of those that are marked {@link NotInFingerprint}. */
  public static Stream<String> leftOut(ResolvableType type) {
    return fieldsOf(type)
        .filter(field -> field.isAnnotationPresent(NotInFingerprint.class))
        .map(Field::getName);
  }

  private static Stream<Field> fieldsOf(ResolvableType type) {
    List<Field> found = new ArrayList<>();
    collect(type, new HashSet<>(), found);
    return found.stream();
  }

  private static void collect(
      ResolvableType type, Set<java.lang.reflect.Type> seen, List<Field> found) {
    Class<?> raw = type.resolve();
    if (raw == null || raw.isPrimitive() || !seen.add(type.getType())) {
      return;
    }
    for (ResolvableType part :
        raw.isArray() ? new ResolvableType[] {type.getComponentType()} : type.getGenerics()) {
      collect(part, seen, found);
    }
    for (Field field :
        raw.isInterface() || raw.isArray() || raw.isEnum()
            ? List.<Field>of()
            : ClassLayout.of(raw).fields()) {
      found.add(field);
      if (!field.isAnnotationPresent(NotInFingerprint.class)) {
        collect(ResolvableType.forField(field, type), seen, found);
      }
    }
  }
}
