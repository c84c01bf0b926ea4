package dev.idempotent.spring.internal.codec;

import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.core.io.InputStreamSource;

/**
 * Fills in a declared type's variables, and refuses a type from which no result can be rebuilt.
 *
 * @param whyUnreadable gives the codec's objection to a type, or null
 */
record DeclaredTypes(Function<Type, @Nullable String> whyUnreadable) {

  /** Only a variable that is bounded by itself goes deeper. */
  private static final int MAX_DEPTH = 20;

  /** Ends the search in a large graph of entities. */
  private static final int MAX_FIELDS = 500;

  private static final List<Class<?>> STREAMS =
      List.of(AutoCloseable.class, Iterator.class, InputStreamSource.class);

  private static final Set<String> RESPONSES =
      Set.of(
          "org.springframework.http.HttpEntity",
          "org.springframework.http.HttpHeaders",
          "org.springframework.web.servlet.ModelAndView",
          "org.springframework.web.servlet.view.AbstractView");

  Type resolve(ResolvableType declared) {
    return resolve(declared, 0);
  }

  /** Returns the fields, at any depth, whose type does not say which class to create. */
  List<Loss> unreadableFields(Place root) {
    List<Loss> found = new ArrayList<>();
    search(root, null, new HashSet<>(), found);
    return found;
  }

  private void search(Place place, @Nullable Field field, Set<String> seen, List<Loss> found) {
    Class<?> raw = place.raw;
    if (seen.size() > MAX_FIELDS || !seen.add(field + " " + place.type)) {
      return;
    } else if (raw.isArray()
        || Stream.of(Collection.class, Map.class, Optional.class)
            .anyMatch(container -> container.isAssignableFrom(raw))) {
      search(place.element(), field, seen, found);
    } else if (Modifier.isAbstract(raw.getModifiers()) && place.fields.subtypes().isEmpty()) {
      if (field != null && !raw.isPrimitive() && whyUnreadable.apply(raw) != null) {
        String reason =
            "is declared as " + raw.getName() + ", which is neither sealed nor has @JsonSubTypes";
        found.add(new Loss(reason).in(field));
      }
    } else {
      place.fields.subtypes().forEach(subtype -> search(place.as(subtype), field, seen, found));
      place.fields.parts().stream()
          .filter(part -> part.visible() && !saysHowToRead(part.field(), place.fields))
          .forEach(part -> search(place.part(part), part.field(), seen, found));
    }
  }

  private static boolean saysHowToRead(Field field, ResultClass owner) {
    return owner.annotations().stream()
        .filter(annotation -> field.equals(annotation.getSource()))
        .anyMatch(each -> each.getType().getSimpleName().matches("JsonDeserialize|JsonSubTypes"));
  }

  private Type resolve(ResolvableType declared, int depth) {
    Class<?> raw = declared.toClass();
    if (raw == Object.class || depth > MAX_DEPTH) {
      throw new IllegalArgumentException(
          "REPLAY rebuilds a result from its declared type, and Object, ? or a raw type does not say which class to create; declare the exact type");
    } else if (STREAMS.stream().anyMatch(stream -> stream.isAssignableFrom(raw))) {
      throw refusal(raw, "it is a stream or a resource, not a value");
    } else if (Stream.<Class<?>>iterate(raw, type -> type != null, Class::getSuperclass)
        .anyMatch(type -> RESPONSES.contains(type.getName()))) {
      throw refusal(raw, "of Spring's response types, only an outermost ResponseEntity is kept");
    } else if (raw.isArray()) {
      Type component = resolve(declared.getComponentType(), depth + 1);
      return component instanceof Class<?> ? raw : (GenericArrayType) () -> component;
    }
    Type type = withArguments(declared.as(raw), depth);
    String objection = whyUnreadable.apply(type);
    if (objection != null) {
      throw refusal(raw, objection);
    }
    return type;
  }

  private Type withArguments(ResolvableType declared, int depth) {
    Class<?> raw = declared.toClass();
    ResolvableType[] arguments = declared.getGenerics().clone();
    for (int i = 0; i < arguments.length; i++) {
      // Map<String, Object> is how Java spells a JSON object.
      boolean json =
          Map.class.isAssignableFrom(raw) && i == 1 && arguments[i].toClass() == Object.class;
      arguments[i] = ResolvableType.forType(json ? Object.class : resolve(arguments[i], depth + 1));
    }
    return arguments.length == 0
        ? raw
        : ResolvableType.forClassWithGenerics(raw, arguments).getType();
  }

  private static IllegalArgumentException refusal(Class<?> type, String reason) {
    return new IllegalArgumentException(
        "REPLAY cannot bring back a "
            + type.getName()
            + " ("
            + reason
            + "); return a record or another plain value, or use @IdempotencyKey on a handler");
  }
}
