package dev.idempotent.spring.internal.codec;

import dev.idempotent.spring.internal.codec.ResultClass.Part;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.CollectionFactory;
import org.springframework.core.ResolvableType;
import org.springframework.util.LinkedCaseInsensitiveMap;

/**
 * A place in a declared type, such as "the elements of the field {@code lines}", with its generics
 * filled in. It remembers the places within it, since resolving them is slow.
 */
final class Place {

  final ResolvableType type;
  final Class<?> raw;
  final ResultClass fields;

  private final ResultClasses classes;
  private final Set<String> leftOut;
  private final Map<String, Place> within = new ConcurrentHashMap<>(4);

  Place(ResolvableType type, ResultClasses classes) {
    this(type, classes, Set.of());
  }

  private Place(ResolvableType type, ResultClasses classes, Set<String> leftOut) {
    this.type = type;
    this.raw = type.toClass();
    this.fields = classes.of(raw);
    this.classes = classes;
    this.leftOut = leftOut;
  }

  /** Returns the place of an array's or a collection's elements, or of a map's values. */
  Place element() {
    return raw == Object.class ? this : within("[]", this::elementType, leftOut);
  }

  Place key() {
    return raw == Object.class ? this : within("{}", () -> type.asMap().getGeneric(0), Set.of());
  }

  Place part(Part part) {
    return within(part.name(), () -> part.typeIn(type), part.leftOut());
  }

  boolean leavesOut(Part part) {
    return !leftOut.isEmpty() && leftOut.contains(ResultClasses.relaxed(part.name()));
  }

  /** Returns the name under which a listed subtype is stored: the simple one if that is unique. */
  String nameOf(Class<?> subtype) {
    String simple = subtype.getSimpleName();
    boolean shared =
        fields.subtypes().stream()
            .anyMatch(other -> other != subtype && other.getSimpleName().equals(simple));
    return shared ? subtype.getName() : simple;
  }

  /** Returns this place as the listed subtype that was stored under this name. */
  Place subtype(String name) throws Loss {
    for (Class<?> subtype : fields.subtypes()) {
      if (subtype.getName().equals(name)
          || (subtype.getSimpleName().equals(name) && nameOf(subtype).equals(name))) {
        return as(subtype);
      }
    }
    throw new Loss("has a subtype that " + raw.getName() + " no longer lists, or has two of");
  }

  Place as(Class<?> subtype) {
    return subtype == raw
        ? this
        : within("<" + subtype.getName(), () -> narrowedTo(subtype), leftOut);
  }

  @SuppressWarnings("JdkObsolete") // The one list that is a Deque and takes null.
  Collection<@Nullable Object> newCollection(boolean set) {
    if (raw.isAssignableFrom(set ? LinkedHashSet.class : ArrayList.class)) {
      return set ? new LinkedHashSet<>() : new ArrayList<>();
    }
    return raw.isAssignableFrom(LinkedList.class)
        ? new LinkedList<>()
        : CollectionFactory.createCollection(raw, element().raw, 16);
  }

  @SuppressWarnings("unchecked") // A key that is no text fails when it is put.
  Map<@Nullable Object, @Nullable Object> newMap(boolean anyCase) {
    if (anyCase && raw.isAssignableFrom(LinkedCaseInsensitiveMap.class)) {
      return (Map<@Nullable Object, @Nullable Object>) (Map<?, ?>) new LinkedCaseInsensitiveMap<>();
    }
    return raw.isAssignableFrom(LinkedHashMap.class)
        ? new LinkedHashMap<>()
        : CollectionFactory.createMap(raw, key().raw, 16);
  }

  private ResolvableType elementType() {
    if (raw.isArray()) {
      return type.getComponentType();
    } else if (Map.class.isAssignableFrom(raw)) {
      return type.asMap().getGeneric(1);
    }
    return type.as(raw == Optional.class ? raw : Iterable.class).getGeneric();
  }

  /** Takes the {@code T} of {@code Ok<T> implements Outcome<T>} from the declared type. */
  private ResolvableType narrowedTo(Class<?> subtype) {
    List<Type> passedUp =
        Stream.of(ResolvableType.forClass(subtype).as(raw).getGenerics())
            .map(ResolvableType::getType)
            .toList();
    ResolvableType[] arguments =
        Stream.of(subtype.getTypeParameters())
            .map(passedUp::indexOf)
            .map(
                index -> index < 0 ? ResolvableType.forClass(Object.class) : type.getGeneric(index))
            .toArray(ResolvableType[]::new);
    return ResolvableType.forClassWithGenerics(subtype, arguments);
  }

  private Place within(String name, Supplier<ResolvableType> inner, Set<String> innerLeftOut) {
    Place known = within.get(name);
    return known != null
        ? known
        : within.computeIfAbsent(name, absent -> new Place(inner.get(), classes, innerLeftOut));
  }
}
