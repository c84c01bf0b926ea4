package dev.idempotent.spring.internal.codec;

import dev.idempotent.spring.internal.codec.ResultClass.Part;
import java.io.IOException;
import java.lang.reflect.Array;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/**
 * Rebuilds a result from the tree that {@link FieldWriter} made. Every class that is created comes
 * from the declared type or from {@link Scalar}'s list, never from the tree.
 */
record FieldReader(JsonCodec json) {

  @Nullable Object read(@Nullable Object tree, Place place) throws IOException {
    if (tree == null) {
      return null;
    }
    Object value =
        tree instanceof List<?> list
            ? readComposite((String) list.get(0), list.subList(1, list.size()), place)
            : readScalar((String) tree, place);
    if (!ClassUtils.isAssignableValue(place.raw, value)) {
      throw ResultLayer.otherType();
    }
    return value;
  }

  private static Object readScalar(String stored, Place place) throws IOException {
    int colon = stored.indexOf(':');
    String label = stored.substring(0, colon);
    String text = stored.substring(colon + 1);
    Scalar scalar = Scalar.labelled(label);
    if (scalar != null) {
      return scalar.parse().apply(text);
    } else if (label.equals("enum") && place.raw.isEnum()) {
      for (Object constant : place.raw.getEnumConstants()) {
        if (((Enum<?>) constant).name().equals(text)) {
          return constant;
        }
      }
    }
    throw ResultLayer.otherType();
  }

  private @Nullable Object readComposite(String label, List<?> items, Place place)
      throws IOException {
    switch (label) {
      case "optional" -> {
        return Optional.ofNullable(read(items.get(0), place.element()));
      }
      case "subtype" -> {
        return read(items.get(1), place.subtype((String) items.get(0)));
      }
      case "tree" -> {
        if (!place.fields.isTree()) {
          throw ResultLayer.otherType();
        }
        return json.convert(read(items.get(0), json.untyped), place.raw);
      }
      case "array" -> {
        Object array = Array.newInstance(place.element().raw, items.size());
        for (int i = 0; i < items.size(); i++) {
          Array.set(array, i, read(items.get(i), place.element()));
        }
        return array;
      }
      case "list", "set" -> {
        Collection<@Nullable Object> elements = place.newCollection(label.equals("set"));
        for (Object item : items) {
          elements.add(read(item, place.element()));
        }
        return elements;
      }
      case "map", "any-case-map" -> {
        Map<@Nullable Object, @Nullable Object> map = place.newMap(!label.equals("map"));
        for (int i = 0; i < items.size(); i += 2) {
          map.put(read(items.get(i), place.key()), read(items.get(i + 1), place.element()));
        }
        return map;
      }
      case "object" -> {
        ResultClass type = place.fields;
        Map<?, ?> stored = (Map<?, ?>) items.get(0);
        Map<String, @Nullable Object> values = new HashMap<>();
        for (Part part : type.parts()) {
          if (stored.containsKey(part.name())) {
            values.put(part.name(), read(stored.get(part.name()), place.part(part)));
          }
        }
        if (!type.open()) {
          throw ResultLayer.otherType();
        }
        return type.create(values);
      }
      default -> throw ResultLayer.otherType();
    }
  }
}
