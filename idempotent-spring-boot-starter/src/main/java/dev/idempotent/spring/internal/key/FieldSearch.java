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

  /** Returns whether the type itself has the id of an entity. */
  public static boolean isEntity(Class<?> type) {
    return ownFields(type).stream().anyMatch(Identity::isId);
  }

  private static List<Field> ownFields(Class<?> type) {
    try {
      return type.isInterface() || type.isArray() || type.isEnum()
          ? List.of()
          : ClassLayout.of(type).fields();
    } catch (IllegalStateException | LinkageError namesAnAbsentClass) {
      // A call may never hold such an object, so this must not stop the start.
      return List.of();
    }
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
    for (Field field : ownFields(raw)) {
      found.add(field);
      if (!field.isAnnotationPresent(NotInFingerprint.class)) {
        try {
          collect(ResolvableType.forField(field, type), seen, found);
        } catch (TypeNotPresentException absentTypeArgument) {
          // No call can hold an object of it.
        }
      }
    }
  }
}
