package dev.idempotent.spring.internal.codec;

import dev.idempotent.spring.internal.codec.ResultClass.Part;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/**
 * Compares a result with its copy, field by field. A class's own {@code equals} is not enough: many
 * have none, an entity's looks only at the id, and Lombok's skips the superclass.
 */
final class Comparison {

  private final ResultClasses classes;

  /** The pairs being compared, so that a back-reference ends the descent. */
  private final IdentityHashMap<Object, Object> above = new IdentityHashMap<>();

  private Comparison(ResultClasses classes) {
    this.classes = classes;
  }

  /** Returns the first thing that the copy has lost, or null if it is equal. */
  static @Nullable Loss of(ResultClasses classes, @Nullable Object value, @Nullable Object copy) {
    return new Comparison(classes).compare(value, copy, Set.of());
  }

  private @Nullable Loss compare(
      @Nullable Object original, @Nullable Object copy, Set<String> leftOut) {
    if (original == null || copy == null || original == copy) {
      return original == copy ? null : changed();
    } else if (original.getClass() == copy.getClass()
        && original.getClass() != byte[].class
        && Scalar.of(original.getClass()) != null) {
      return original.equals(copy) ? null : changed();
    }
    Object value = ResultClasses.unproxied(original);
    if (value instanceof Collection<?> elements && copy instanceof Collection<?> copies) {
      Loss loss =
          (value instanceof Set<?>) != (copy instanceof Set<?>)
              ? otherClass(value, copy)
              : elements(elements, copies, hasOrder(value), leftOut);
      return loss != null ? loss : extraFields(value, copy);
    } else if (value instanceof Map<?, ?> map && copy instanceof Map<?, ?> copies) {
      Loss loss = elements(map.entrySet(), copies.entrySet(), hasOrder(value), leftOut);
      return loss != null ? loss : extraFields(value, copy);
    } else if (value instanceof Map.Entry<?, ?> entry && copy instanceof Map.Entry<?, ?> other) {
      Loss loss = compare(entry.getKey(), other.getKey(), Set.of());
      return loss != null ? loss : compare(entry.getValue(), other.getValue(), leftOut);
    } else if (value instanceof Object[] array && copy instanceof Object[] copies) {
      return elements(Arrays.asList(array), Arrays.asList(copies), true, leftOut);
    } else if (value instanceof Optional<?> optional && copy instanceof Optional<?> other) {
      return compare(optional.orElse(null), other.orElse(null), leftOut);
    } else if (value.getClass() != copy.getClass()) {
      return otherClass(value, copy);
    } else if (!ResultClasses.isFromJdk(value.getClass()) && classes.of(value.getClass()).open()) {
      return fields(value, copy, leftOut);
    }
    return Objects.deepEquals(value, copy) || hasSameText(value, copy) ? null : changed();
  }

  private @Nullable Loss fields(Object value, Object copy, Set<String> leftOut) {
    if (above.put(value, copy) == copy) {
      return null;
    }
    try {
      for (Part part : classes.of(value.getClass()).parts()) {
        if (leftOut.isEmpty() || !leftOut.contains(ResultClasses.relaxed(part.name()))) {
          Loss loss = compare(part.of(value), part.of(copy), part.leftOut());
          // What has no getter and does not count for equals is a cache, as in a protobuf message.
          if (loss != null && (part.visible() || !value.equals(copy))) {
            return loss.in(part.field());
          }
        }
      }
      return null;
    } finally {
      above.remove(value);
    }
  }

  /** A subclass of {@code ArrayList} may hold a total; Hibernate's or Guava's lists do not. */
  private @Nullable Loss extraFields(Object value, Object copy) {
    Class<?> base = value.getClass();
    while (!ResultClasses.isFromJdk(base)) {
      base = base.getSuperclass();
    }
    if (base == Object.class
        || Modifier.isAbstract(base.getModifiers())
        || classes.of(value.getClass()).parts().isEmpty()) {
      return null;
    }
    return value.getClass() == copy.getClass()
        ? fields(value, copy, Set.of())
        : otherClass(value, copy);
  }

  private @Nullable Loss elements(
      Collection<?> elements, Collection<?> copies, boolean ordered, Set<String> leftOut) {
    if (elements.size() != copies.size()) {
      return changed();
    }
    Iterator<?> next = copies.iterator();
    // Without an order, the copies that were passed over. They are few, as the order is similar.
    Deque<Optional<?>> passed = new ArrayDeque<>(0);
    for (Object element : elements) {
      Loss loss =
          ordered ? compare(element, next.next(), leftOut) : find(element, next, passed, leftOut);
      if (loss != null) {
        return loss;
      }
    }
    return null;
  }

  private @Nullable Loss find(
      @Nullable Object element, Iterator<?> next, Deque<Optional<?>> passed, Set<String> leftOut) {
    for (Iterator<Optional<?>> earlier = passed.iterator(); earlier.hasNext(); ) {
      if (compare(element, earlier.next().orElse(null), leftOut) == null) {
        earlier.remove();
        return null;
      }
    }
    Loss first = null;
    while (next.hasNext()) {
      Object copy = next.next();
      Loss loss = compare(element, copy, leftOut);
      if (loss == null) {
        return null;
      }
      first = first == null ? loss : first;
      passed.add(Optional.ofNullable(copy));
    }
    return first == null ? changed() : first;
  }

  private static boolean hasOrder(Object container) {
    return !(container instanceof Set<?> || container instanceof Map<?, ?>)
        || container instanceof LinkedHashSet<?>
        || container instanceof LinkedHashMap<?, ?>
        || container instanceof SortedSet<?>
        || container instanceof SortedMap<?, ?>;
  }

  /** For such as {@code AtomicLong}, which has closed fields and no {@code equals}. */
  private static boolean hasSameText(Object value, Object copy) {
    return !(value instanceof Throwable)
        && ClassUtils.getMethod(value.getClass(), "equals", Object.class).getDeclaringClass()
            == Object.class
        && value.toString().equals(copy.toString());
  }

  private static Loss changed() {
    return new Loss("comes back as another value");
  }

  private static Loss otherClass(Object value, Object copy) {
    return new Loss(
        "holds a %s that comes back as a %s"
            .formatted(value.getClass().getName(), copy.getClass().getName()));
  }
}
