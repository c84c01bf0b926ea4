package dev.idempotent.spring.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.idempotent.spring.internal.codec.ResultClass.Part;
import java.io.IOException;
import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.StringUtils;

/**
 * Looks for signs of loss in a result that was read from JSON, with no original to compare it to.
 * Stored JSON does not say whether it was checked, and an older instance stores it unchecked.
 */
final class KnownLosses {

  private static final Set<String> EXACT = Set.of("text", "boolean", "int", "long", "integer");

  private final JsonCodec json;
  private final Map<Class<?>, List<Lossy>> byClass = new ConcurrentHashMap<>();

  KnownLosses(JsonCodec json) {
    this.json = json;
  }

  /**
   * Throws if the copy has a masked text, or has a field that may lose its value and is no longer
   * written as the original was.
   *
   * @param original the original's JSON
   * @param masksHarm false if the copy is only sent as JSON, which masks it anyway
   * @param value the original itself, or null if the JSON comes from the store. Fields that are
   *     left out are only checked against it, since a getter may read the clock.
   */
  void refuse(Object copy, byte[] original, Place root, boolean masksHarm, @Nullable Object value)
      throws IOException {
    Search search = new Search(value != null);
    search.visit(copy, root, null);
    if (search.masked != null && masksHarm) {
      throw new Loss("is masked in JSON").in(search.masked);
    } else if (search.doubt == null && search.digits == null) {
      return;
    }
    byte[] again = json.encode(copy, root.type.getType());
    if (Arrays.equals(original, again)) {
      return;
    }
    Object before = json.readTree(original);
    Object copied = json.readTree(again);
    Object after = value == null ? before : json.readTree(json.encode(value, root.type.getType()));
    if (search.digits != null && !agree(before, copied, before, true, KnownLosses::keepsDigits)) {
      throw search.digits;
    } else if (search.doubt != null
        && !agree(before, copied, after, value == null, KnownLosses::isBetween)) {
      throw search.doubt;
    }
  }

  /**
   * Compares the copy's JSON with the original's, as written before and after it.
   *
   * @param sharedOnly whether the class may have gained or lost fields in between
   */
  private static boolean agree(
      @Nullable Object before,
      @Nullable Object copy,
      @Nullable Object after,
      boolean sharedOnly,
      Leaves leaves) {
    if (before instanceof Map<?, ?> first
        && copy instanceof Map<?, ?> map
        && after instanceof Map<?, ?> last) {
      return (sharedOnly || first.keySet().equals(map.keySet()))
          && first.keySet().stream()
              .filter(map::containsKey)
              .allMatch(
                  key -> agree(first.get(key), map.get(key), last.get(key), sharedOnly, leaves));
    } else if (before instanceof List<?> first
        && copy instanceof List<?> list
        && after instanceof List<?> last
        && first.size() == list.size()
        && first.size() == last.size()) {
      return IntStream.range(0, list.size())
          .allMatch(i -> agree(first.get(i), list.get(i), last.get(i), sharedOnly, leaves));
    }
    return Objects.equals(before, copy) || leaves.agree(before, copy, after);
  }

  private static boolean keepsDigits(
      @Nullable Object before, @Nullable Object copy, @Nullable Object after) {
    return !(before instanceof BigDecimal exact)
        || (copy instanceof Number number
            ? number.doubleValue() != exact.doubleValue()
            : Double.isFinite(exact.doubleValue()));
  }

  /** A getter that reads the clock gives the copy a number or a time between the original's two. */
  private static boolean isBetween(
      @Nullable Object before, @Nullable Object copy, @Nullable Object after) {
    BigDecimal first = onScale(before);
    BigDecimal middle = onScale(copy);
    BigDecimal last = onScale(after);
    return first != null
        && middle != null
        && last != null
        && first.compareTo(last) != 0
        && first.compareTo(middle) * middle.compareTo(last) >= 0;
  }

  private static @Nullable BigDecimal onScale(@Nullable Object leaf) {
    if (leaf instanceof String time && time.matches("\\d{4}-\\d\\d-\\d\\d[T ]\\d.*")) {
      return new BigDecimal("0." + time.replaceAll("[-+]\\d\\d:\\d\\d|\\[.*|\\D", ""));
    }
    return leaf instanceof Number ? new BigDecimal(leaf.toString()) : null;
  }

  /** Says whether a value that is written otherwise for the copy is still no loss. */
  private interface Leaves {
    boolean agree(@Nullable Object before, @Nullable Object copy, @Nullable Object after);
  }

  /** Returns the fields that lose even an ordinary text, truth value or whole number. */
  private List<Lossy> lossyFields(Class<?> type) {
    Place place = new Place(ResolvableType.forClass(type), json.classes);
    List<Lossy> lossy = new ArrayList<>();
    for (Sample sample : List.of(Sample.DIGITS, Sample.ADDRESS)) {
      try {
        Object value = sample.of(place);
        Object copy = value == null ? null : json.copy(value, place.type);
        for (Part part : place.fields.parts()) {
          Scalar scalar = Scalar.of(part.field().getType());
          if (value != null && copy != null && scalar != null && EXACT.contains(scalar.label())) {
            Object back = part.of(copy);
            // A setter that changes the case has done so to the original too.
            if (!String.valueOf(part.of(value)).equalsIgnoreCase(String.valueOf(back))) {
              boolean masks = back instanceof String text && isMask(text, value, type);
              lossy.add(
                  new Lossy(
                      part,
                      masks ? marks(String.valueOf(part.of(value)), String.valueOf(back)) : null));
            }
          }
        }
      } catch (IOException | RuntimeException refused) {
        // The class does not take made-up values, so it tells us nothing.
      }
    }
    return lossy;
  }

  /** Tells a mask, which is in the JSON, from the initial value of a field that is never read. */
  private boolean isMask(String back, Object sample, Class<?> type) throws IOException {
    return new String(json.encode(sample, type), UTF_8).contains(back);
  }

  /** Returns the characters that a mask has brought in, such as {@code *}. */
  private static String marks(String text, String masked) {
    return StringUtils.deleteAny(masked, text);
  }

  /** {@code marks} is null if the field has no mask, and empty if its mask only shortens. */
  private record Lossy(Part part, @Nullable String marks) {

    boolean isMaskedIn(Object owner) {
      return marks != null
          && part.of(owner) instanceof String text
          && !text.isEmpty()
          && (marks.isEmpty() || text.chars().anyMatch(letter -> marks.indexOf(letter) >= 0));
    }
  }

  private final class Search {
    private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    private @Nullable Field masked;
    private @Nullable Loss doubt;
    private @Nullable Loss digits;
    private final boolean writing;

    Search(boolean writing) {
      this.writing = writing;
    }

    void visit(@Nullable Object value, Place place, @Nullable Field field) {
      if ((value instanceof Double && place.raw.isAssignableFrom(Number.class))
          || place.fields.isTree()) {
        digits = first(digits, "holds a number whose digits a Double does not keep", field);
      } else if (value instanceof Collection<?> elements) {
        elements.forEach(element -> visit(element, place.element(), field));
      } else if (value instanceof Map<?, ?> map) {
        visit(map.values(), place, field);
      } else if (value instanceof Object[] array) {
        visit(Arrays.asList(array), place, field);
      } else if (value instanceof Optional<?> optional) {
        visit(optional.orElse(null), place.element(), field);
      } else if (value != null && !ResultClasses.isFromJdk(value.getClass()) && seen.add(value)) {
        visitFields(value, place.as(value.getClass()));
      }
    }

    private static Loss first(@Nullable Loss known, String reason, @Nullable Field field) {
      if (known != null) {
        return known;
      }
      return field == null ? new Loss(reason) : new Loss(reason).in(field);
    }

    private void visitFields(Object value, Place place) {
      for (Lossy lossy : byClass.computeIfAbsent(place.raw, KnownLosses.this::lossyFields)) {
        if (lossy.isMaskedIn(value)) {
          masked = lossy.part().field();
        }
        doubt = first(doubt, "is not read as it was written", lossy.part().field());
      }
      for (Field hidden : writing ? place.fields.hidden() : List.<Field>of()) {
        doubt =
            first(
                doubt,
                "is not kept, and a getter seems to depend on it or on another such field",
                hidden);
      }
      for (Part part : place.fields.parts()) {
        if (Scalar.of(part.field().getType()) == null) {
          visit(part.of(value), place.part(part), part.field());
        }
      }
    }
  }
}
