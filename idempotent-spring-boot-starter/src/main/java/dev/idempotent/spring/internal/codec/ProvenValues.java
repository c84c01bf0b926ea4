package dev.idempotent.spring.internal.codec;

import dev.idempotent.spring.internal.codec.ResultClass.Part;
import java.io.IOException;
import java.lang.annotation.Annotation;
import java.lang.reflect.Member;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Date;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.MergedAnnotation;

/**
 * Proves, once for a declared type, which of its values come back from JSON, so that they need not
 * be read back on every call. A type is proven if only Jackson's own code and plain accessors touch
 * it, and its {@link Sample}s come back. What is left for each call is to see that the result holds
 * nothing else, such as a subclass.
 */
final class ProvenValues {

  static final Set<Class<?>> COLLECTIONS = Set.of(Collection.class, List.class, Set.class);
  static final Set<Class<?>> KEYS = Set.of(String.class, Long.class, Integer.class, UUID.class);

  /** With these, Jackson's own code may lose what no sample has. */
  private static final Set<String> UNPROVABLE =
      Set.of(
          "JsonFormat",
          "JsonRawValue",
          "JsonFilter",
          "JsonIncludeProperties",
          "JsonUnwrapped",
          "JsonAnyGetter",
          "JsonAnySetter",
          "JsonIdentityInfo",
          "JsonBackReference",
          "JsonManagedReference");

  @SuppressWarnings("UnnecessaryLambda") // Told from others by identity.
  private static final Predicate<Object> NONE = value -> false;

  /** Ends a generic type that grows with each level. */
  private static final int MAX_TYPES = 200;

  private final JsonCodec json;
  private final Map<String, Predicate<Object>> proofs = new HashMap<>();

  private ProvenValues(JsonCodec json) {
    this.json = json;
  }

  /** Returns the test that a result passes if it is certain to come back. */
  static Predicate<Object> of(Place root, JsonCodec json) {
    return new ProvenValues(json).proof(root);
  }

  private Predicate<Object> proof(Place place) {
    String name = place.type.toString();
    if (proofs.size() > MAX_TYPES && !proofs.containsKey(name)) {
      return NONE;
    } else if (!proofs.containsKey(name)) {
      // For a type that contains itself.
      proofs.put(name, value -> Objects.requireNonNull(proofs.get(name)).test(value));
      Predicate<Object> proof;
      try {
        proof = json.isStandard(place.type) ? prove(place) : NONE;
        proof = proof != NONE && samplesComeBack(place) ? proof : NONE;
      } catch (IOException | RuntimeException | LinkageError unproven) {
        proof = NONE;
      }
      proofs.put(name, proof);
    }
    return Objects.requireNonNull(proofs.get(name));
  }

  private Predicate<Object> prove(Place place) throws IOException {
    Class<?> raw = place.raw;
    Scalar scalar = Scalar.of(raw);
    if (raw == Date.class) {
      return value -> value.getClass() == raw && isOfOurEra((Date) value);
    } else if (scalar != null) {
      return scalar.hard() == null ? NONE : value -> raw.isPrimitive() || value.getClass() == raw;
    } else if (raw.isEnum()) {
      return Stream.of(raw.getEnumConstants()).allMatch(each -> comesBack(each, place))
          ? value -> true
          : NONE;
    } else if (raw == Object.class) {
      for (Class<?> each : List.of(String.class, Integer.class, Boolean.class, Map.class)) {
        if (!json.isStandard(ResolvableType.forClass(each))) {
          return NONE;
        }
      }
      return ProvenValues::isJson;
    } else if (COLLECTIONS.contains(raw)) {
      // Two objects in a set may be equal once the fields that are not kept are gone.
      Predicate<Object> element =
          raw == Set.class && place.element().fields.open() ? NONE : proof(place.element());
      Class<?> kind = raw == Set.class ? Set.class : List.class;
      return value -> isJdk(value, kind) && all((Collection<?>) value, element);
    } else if (raw == Map.class && KEYS.contains(place.key().raw)) {
      Predicate<Object> key = proof(place.key());
      Predicate<Object> element = proof(place.element());
      return value -> isJdk(value, Map.class) && all((Map<?, ?>) value, key, element);
    }
    return Sample.isBean(place) && hasPlainAccessors(place) ? bean(place) : NONE;
  }

  private Predicate<Object> bean(Place place) {
    List<Part> parts = new ArrayList<>();
    List<Predicate<Object>> tests = new ArrayList<>();
    for (Part part : place.fields.parts()) {
      Predicate<Object> test = proof(place.part(part));
      Class<?> type = part.field().getType();
      // A field of a proven, final scalar can hold nothing else.
      if (test == NONE || !(type.isPrimitive() || KEYS.contains(type))) {
        parts.add(part);
        tests.add(test);
      }
    }
    return value -> {
      boolean proven = value.getClass() == place.raw;
      for (int i = 0; proven && i < parts.size(); i++) {
        Object content = parts.get(i).of(value);
        proven = content == null || tests.get(i).test(content);
      }
      return proven;
    };
  }

  private boolean hasPlainAccessors(Place place) throws IOException {
    JsonCodec.Accessors accessors =
        place.fields.onlyInstance() != null ? null : json.accessorsOf(place.type);
    if (accessors == null
        || (accessors.computes() && !place.fields.hidden().isEmpty())
        || place.fields.annotations().stream().anyMatch(ProvenValues::isUnprovable)) {
      return false;
    }
    Set<String> names = new HashSet<>(place.fields.parts().stream().map(Part::name).toList());
    return cover(accessors.getters(), names) && cover(accessors.setters(), names);
  }

  private static boolean cover(Set<Member> members, Set<String> names) throws IOException {
    Set<String> touched = new HashSet<>();
    for (Member member : members) {
      Set<String> fields = PlainAccessors.fieldsOf(member);
      if (fields == null) {
        return false;
      }
      touched.addAll(fields);
    }
    return touched.containsAll(names);
  }

  /** An annotation that names a class of the application's brings in code that we cannot judge. */
  private static boolean isUnprovable(MergedAnnotation<Annotation> annotation) {
    String name = annotation.getType().getSimpleName();
    return UNPROVABLE.contains(name)
        || (name.equals("JsonIgnoreProperties") && !(annotation.getSource() instanceof Class<?>))
        || annotation.asMap().values().stream()
            .anyMatch(
                value ->
                    value instanceof Class<?> type
                        && !ResultClasses.isFromJdk(type)
                        && !JsonCodec.isJacksons(type));
  }

  private boolean samplesComeBack(Place place) {
    for (Sample sample : List.of(Sample.HARD, Sample.EMPTY, Sample.ABSENT)) {
      Object value = sample.of(place);
      if (value != null && !comesBack(value, place)) {
        return false;
      }
    }
    return true;
  }

  private boolean comesBack(Object value, Place place) {
    try {
      return Comparison.of(json.classes, value, json.copy(value, place.type)) == null;
    } catch (IOException unreadable) {
      return false;
    }
  }

  /** Returns whether Jackson makes the same of it where {@code Object} is declared. */
  private static boolean isJson(Object value) {
    return value instanceof String
        || value instanceof Integer
        || value instanceof Boolean
        || (isJdk(value, List.class) && all((List<?>) value, ProvenValues::isJson))
        || (isJdk(value, Map.class)
            && all((Map<?, ?>) value, String.class::isInstance, ProvenValues::isJson));
  }

  /** Jackson writes years of more than four digits, but does not read them. */
  @SuppressWarnings("JavaUtilDate")
  private static boolean isOfOurEra(Date date) {
    return date.getTime() > -10_000_000_000_000L && date.getTime() < 250_000_000_000_000L;
  }

  private static boolean isJdk(Object value, Class<?> kind) {
    return kind.isInstance(value)
        && ResultClasses.isFromJdk(value.getClass())
        && (kind == List.class || Comparison.isOrdinary(value));
  }

  private static boolean all(Map<?, ?> map, Predicate<Object> key, Predicate<Object> value) {
    return all(map.keySet(), key.and(ProvenValues::isReadableKey)) && all(map.values(), value);
  }

  /** Jackson writes half of a surrogate pair in a name, but does not read it. */
  private static boolean isReadableKey(Object key) {
    if (key instanceof String name) {
      for (int i = 0; i < name.length(); i++) {
        if (Character.isSurrogate(name.charAt(i))) {
          return false;
        }
      }
    }
    return true;
  }

  private static boolean all(Collection<?> elements, Predicate<Object> test) {
    for (Object element : elements) {
      if (element != null && !test.test(element)) {
        return false;
      }
    }
    return true;
  }
}
