package dev.idempotent.spring.internal.codec;

import dev.idempotent.spring.internal.codec.ResultClass.Part;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.util.LinkedCaseInsensitiveMap;
import org.springframework.util.ObjectUtils;

/**
 * Turns one result into a tree of its fields, where the application's JSON does not give it back.
 * No getter, serializer or format has a say. docs/architecture.md describes the tree.
 */
final class FieldWriter {

  /** Each level takes up to two in JSON, so this stays below Jackson's nesting limit. */
  private static final int MAX_DEPTH = 200;

  private final Predicate<String> shown;
  private final JsonCodec json;
  private final boolean sent;
  private int room;

  /**
   * @param shown whether the application's JSON holds a text. One that it masks or leaves out may
   *     be a secret, and is not stored here either.
   * @param sent whether only a client sees the result, so that JSON can stand in for an object
   *     whose class is not declared
   */
  FieldWriter(Predicate<String> shown, JsonCodec json, boolean sent) {
    this.shown = shown;
    this.json = json;
    this.sent = sent;
    this.room = json.maxBytes;
  }

  @Nullable Object write(@Nullable Object original, Place place, int depth) throws IOException {
    if (depth > MAX_DEPTH) {
      throw new Loss("refers back to its owner, or is nested too deeply");
    } else if (--room < 0) {
      throw new BoundedBuffer.Overflow();
    } else if (original == null) {
      return null;
    }
    Object value = ResultClasses.unproxied(original);
    Class<?> type = value instanceof Enum<?> each ? each.getDeclaringClass() : value.getClass();
    Scalar scalar = Scalar.of(type);
    if (scalar != null) {
      String text = scalar.print().apply(value);
      if (isText(value) && !text.isEmpty() && !shown.test(text)) {
        throw hidden();
      }
      return scalar.label() + ":" + text;
    } else if (value instanceof char[]) {
      throw hidden();
    } else if (value instanceof Optional<?> optional) {
      return items("optional", Arrays.asList(new Object[] {optional.orElse(null)}), place, depth);
    } else if (value instanceof Collection<?> elements) {
      return items(value instanceof Set<?> ? "set" : "list", elements, place, depth);
    } else if (value instanceof Map<?, ?> map) {
      return entries(map, place, depth);
    } else if (type.isArray() && place.raw.isArray()) {
      return items("array", Arrays.asList(ObjectUtils.toObjectArray(value)), place, depth);
    } else if (type == place.raw && value instanceof Enum<?> constant) {
      return "enum:" + constant.name();
    } else if (type == place.raw && place.fields.open()) {
      return fields(value, place, depth);
    } else if (type != place.raw && place.fields.subtypes().contains(type)) {
      return Arrays.asList("subtype", place.nameOf(type), write(value, place.as(type), depth + 1));
    } else if (place.fields.isTree()) {
      return Arrays.asList(
          "tree", write(json.convert(value, Object.class), json.untyped, depth + 1));
    } else if (place.raw == Object.class && sent) {
      Object asSent = json.readTree(json.asSent(value));
      return new FieldWriter(text -> true, json, false).write(asSent, place, depth);
    }
    throw new Loss(
        "holds a "
            + type.getName()
            + (type == place.raw
                ? ", whose fields are closed"
                : ", but is declared as " + place.raw.getName()));
  }

  private Object items(String label, Collection<?> elements, Place place, int depth)
      throws IOException {
    List<@Nullable Object> items = new ArrayList<>(List.of(label));
    Place inner = place.element();
    for (Object element : elements) {
      items.add(write(element, inner, depth + 1));
    }
    return items;
  }

  private Object entries(Map<?, ?> map, Place place, int depth) throws IOException {
    // A client looks up no key, so a response body does without this form.
    boolean anyCase = map instanceof LinkedCaseInsensitiveMap<?> && !sent;
    List<@Nullable Object> items = new ArrayList<>(List.of(anyCase ? "any-case-map" : "map"));
    for (Map.Entry<?, ?> entry : map.entrySet()) {
      items.add(write(entry.getKey(), place.key(), depth + 1));
      items.add(write(entry.getValue(), place.element(), depth + 1));
    }
    return items;
  }

  private Object fields(Object value, Place place, int depth) throws IOException {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    for (Part part : place.fields.parts()) {
      try {
        if (!place.leavesOut(part)) {
          fields.put(part.name(), write(part.of(value), place.part(part), depth + 1));
        }
      } catch (Loss loss) {
        throw loss.in(part.field());
      }
    }
    return List.of("object", fields);
  }

  private static boolean isText(Object value) {
    return value instanceof String
        || value instanceof byte[]
        || value instanceof UUID
        || value instanceof URI;
  }

  private static Loss hidden() {
    return new Loss("is masked or left out in JSON, so it may be a secret and is not stored");
  }
}
