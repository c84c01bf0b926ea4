package dev.idempotent.spring.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.idempotent.spring.internal.codec.ResultClass.Part;
import java.io.IOException;
import java.lang.reflect.Field;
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
  private final ResultClasses classes;
  private final Map<Class<?>, List<Lossy>> byClass = new ConcurrentHashMap<>();

  KnownLosses(JsonCodec json, ResultClasses classes) {
    this.json = json;
    this.classes = classes;
  }

  /**
   * Throws if the copy has a masked text, or has a field that may lose its value and is no longer
   * written as the original was.
   *
   * @param original the original's JSON
   * @param masksHarm false if the copy is only sent as JSON, which masks it anyway
   * @param stored whether the class may have gained or lost fields since the original was written
   */
  void refuse(Object copy, byte[] original, Place root, boolean masksHarm, boolean stored)
      throws IOException {
    Search search = new Search();
    search.visit(copy, root, null);
    if (search.masked != null && masksHarm) {
      throw new Loss("is masked in JSON").in(search.masked);
    } else if (search.doubt != null) {
      byte[] again = json.encode(copy, root.type.getType());
      if (!Arrays.equals(original, again)
          && !agree(json.readTree(original), json.readTree(again), stored)) {
        throw search.doubt;
      }
    }
  }

  private static boolean agree(@Nullable Object one, @Nullable Object other, boolean sharedOnly) {
    if (sharedOnly && one instanceof Map<?, ?> map && other instanceof Map<?, ?> others) {
      return map.keySet().stream()
          .filter(others::containsKey)
          .allMatch(name -> agree(map.get(name), others.get(name), true));
    } else if (sharedOnly && one instanceof List<?> list && other instanceof List<?> others) {
      return list.size() == others.size()
          && IntStream.range(0, list.size()).allMatch(i -> agree(list.get(i), others.get(i), true));
    }
    return Objects.equals(one, other);
  }

  /** Returns the fields that lose even an ordinary text, truth value or whole number. */
  private List<Lossy> lossyFields(Class<?> type) {
    Place place = new Place(ResolvableType.forClass(type), classes);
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

  /** A mask is in the JSON; the initial value of a field that is merely not read is not. */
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

    void visit(@Nullable Object value, Place place, @Nullable Field field) {
      if (value instanceof Double && place.raw.isAssignableFrom(Number.class)) {
        doubt("holds a number whose digits a Double does not keep", field);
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

    private void doubt(String reason, @Nullable Field field) {
      if (doubt == null) {
        doubt = field == null ? new Loss(reason) : new Loss(reason).in(field);
      }
    }

    private void visitFields(Object value, Place place) {
      for (Lossy lossy : byClass.computeIfAbsent(place.raw, KnownLosses.this::lossyFields)) {
        if (lossy.isMaskedIn(value)) {
          masked = lossy.part().field();
        }
        doubt("is not read as it was written", lossy.part().field());
      }
      for (Field hidden : place.fields.hidden()) {
        doubt("is not kept, and a getter seems to depend on it or on another such field", hidden);
      }
      for (Part part : place.fields.parts()) {
        if (Scalar.of(part.field().getType()) == null) {
          visit(part.of(value), place.part(part), part.field());
        }
      }
    }
  }
}
