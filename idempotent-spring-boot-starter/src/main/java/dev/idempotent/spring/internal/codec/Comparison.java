package dev.idempotent.spring.internal.codec;

import dev.idempotent.spring.internal.codec.ResultClass.Part;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.PriorityQueue;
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
    if (!findsAlike(value, copy)) {
      return new Loss("ignores case or has a comparator, and its copy does not");
    } else if (value instanceof Collection<?> elements && copy instanceof Collection<?> copies) {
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
    }
    ResultClass type = classes.of(value.getClass());
    ResultClass copied = classes.of(copy.getClass());
    if (type.isTree() && copied.isTree()) {
      // In JSON a long 5 is an int 5, and a decimal has all its digits.
      return classes.printer.apply(value).equals(classes.printer.apply(copy)) ? null : changed();
    }
    Object content = type.contentOf(value);
    if (content != null) {
      return compare(content, copied.contentOf(copy), leftOut);
    } else if (type.onlyInstance() != null) {
      return value.equals(copy) ? null : changed();
    } else if (type.open()) {
      return value.getClass() == copy.getClass()
          ? fields(value, copy, leftOut)
          : otherClass(value, copy);
    } else if (value.getClass() != copy.getClass()
        && (ResultClasses.isFromJdk(type.type()) || copied.open())) {
      return otherClass(value, copy);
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
          if (loss != null && !isCachedHash(part, value, copy)) {
            return loss.in(part.field());
          }
        }
      }
      return null;
    } finally {
      above.remove(value);
    }
  }

  /** Returns whether the field only caches hashCode(): calling that makes it equal in both. */
  private static boolean isCachedHash(Part part, Object value, Object copy) {
    return ResultClasses.relaxed(part.name()).matches(".*hash(code)?")
        && ClassUtils.isAssignable(Integer.class, part.field().getType())
        && value.hashCode() == copy.hashCode()
        && Objects.equals(part.of(value), part.of(copy));
  }

  /** Returns whether the container finds and sorts its elements as those that Jackson makes do. */
  static boolean isOrdinary(Object container) {
    String key = keyInOtherCase(container);
    return comparatorOf(container) == null && (key == null || !finds(container, key));
  }

  private static boolean findsAlike(Object value, Object copy) {
    String key = keyInOtherCase(value);
    return comparatorOf(value) == comparatorOf(copy)
        && (key == null || !finds(value, key) || finds(copy, key));
  }

  /** Only a look-up shows that a map ignores case, since it may be wrapped. */
  private static @Nullable String keyInOtherCase(Object container) {
    Object keys = container instanceof Map<?, ?> map ? map.keySet() : container;
    for (Object key : keys instanceof Set<?> set ? set : Set.of()) {
      if (!(key instanceof String text)) {
        return null;
      }
      String upper = text.toUpperCase(Locale.ROOT);
      String other = upper.equals(text) ? text.toLowerCase(Locale.ROOT) : upper;
      if (!other.equals(text)) {
        return other;
      }
    }
    return null;
  }

  private static boolean finds(Object container, String key) {
    return container instanceof Map<?, ?> map
        ? map.containsKey(key)
        : container instanceof Collection<?> keys && keys.contains(key);
  }

  /** Returns its class, as a lambda has no {@code equals}; null for the natural order. */
  private static @Nullable Class<?> comparatorOf(Object container) {
    Comparator<?> order = null;
    if (container instanceof SortedMap<?, ?> map) {
      order = map.comparator();
    } else if (container instanceof SortedSet<?> set) {
      order = set.comparator();
    } else if (container instanceof PriorityQueue<?> queue) {
      // Even in natural order, it does not hand out its elements as it lists them.
      return Objects.<Object>requireNonNullElse(queue.comparator(), queue).getClass();
    }
    // The JDK and Guava each have a comparator for the natural order.
    return order == null || order.getClass().getName().contains("NaturalOrder")
        ? null
        : order.getClass();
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
    // Unordered only: copies that have matched nothing yet. They are few, as the order is similar.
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
    boolean bag = container.getClass().getName().endsWith(".HashMultiset");
    return !(container instanceof Set<?> || container instanceof Map<?, ?> || bag)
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
