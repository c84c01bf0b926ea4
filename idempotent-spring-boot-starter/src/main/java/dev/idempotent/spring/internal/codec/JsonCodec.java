package dev.idempotent.spring.internal.codec;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.idempotent.spring.ResultCodec;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Member;
import java.lang.reflect.Type;
import java.nio.charset.StandardCharsets;
import java.util.Set;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/**
 * JSON by a copy of the application's mapper. The copy keeps its modules and mix-ins, drops the
 * settings that lose information, and never takes a class's name from stored data.
 */
abstract class JsonCodec implements ResultCodec {

  private static final ClassLoader LOADER = JsonCodec.class.getClassLoader();

  final int maxBytes;
  final ResultClasses classes = new ResultClasses(this::mixInOf, this::print);
  final KnownLosses losses = new KnownLosses(this);
  final Place untyped = new Place(ResolvableType.forClass(Object.class), classes);

  JsonCodec(int maxBytes) {
    this.maxBytes = maxBytes;
  }

  /** Prefers the Jackson that the application has a mapper bean of, and else version 3. */
  static ResultCodec of(BeanFactory beans, int maxBytes) {
    boolean has3 = ClassUtils.isPresent("tools.jackson.databind.ObjectMapper", LOADER);
    boolean has2 = ClassUtils.isPresent("com.fasterxml.jackson.databind.ObjectMapper", LOADER);
    if (has3 && (!has2 || Jackson3Codec.hasBean(beans) || !Jackson2Codec.hasBean(beans))) {
      return new Jackson3Codec(beans, maxBytes);
    } else if (has2) {
      return new Jackson2Codec(beans, maxBytes);
    }
    throw new IllegalArgumentException(
        "REPLAY needs Jackson 2 or 3 on the class path, or a ResultCodec bean");
  }

  /** An id that clients may not set must still come back; a write-only password stays unwritten. */
  static JsonProperty.@Nullable Access storedAccess(@Nullable JsonProperty property) {
    return property != null && property.access() == JsonProperty.Access.READ_ONLY
        ? JsonProperty.Access.READ_WRITE
        : null;
  }

  static boolean isJacksons(Class<?> type) {
    return type.getName().startsWith("tools.jackson.")
        || type.getName().startsWith("com.fasterxml.jackson.");
  }

  /** Returns whether a serializer or the like is absent, or runs no code but Jackson's. */
  static boolean isStandardPart(@Nullable Object part) {
    return part == null
        || (isJacksons(part.getClass())
            && !part.getClass().getName().matches(".*(Delegating|Converting|\\.module\\.).*"));
  }

  /** Returns whether Jackson's own serializer and deserializer handle the type. */
  final boolean isStandard(ResolvableType type) throws IOException {
    return isStandardPart(serializerOf(type)) && isStandardPart(deserializerOf(type));
  }

  abstract Object serializerOf(ResolvableType type) throws IOException;

  abstract Object deserializerOf(ResolvableType type) throws IOException;

  /** Returns null unless the type is a bean whose properties all have Jackson's own handling. */
  abstract @Nullable Accessors accessorsOf(ResolvableType type) throws IOException;

  abstract @Nullable Class<?> mixInOf(Class<?> type);

  /** Returns what the application's own mapper, not our copy, makes of the value. */
  abstract byte[] asSent(Object value) throws IOException;

  /** Writes lists, maps and texts, with none of the application's settings. */
  abstract byte[] writeTree(@Nullable Object tree) throws IOException;

  /** Reads any JSON as lists, maps, texts and exact numbers. */
  abstract @Nullable Object readTree(byte[] json) throws IOException;

  /** Turns a {@code JsonNode} into lists, maps and numbers of the same classes, or back. */
  abstract @Nullable Object convert(@Nullable Object value, Class<?> type);

  final @Nullable Object copy(Object value, ResolvableType type) throws IOException {
    Type whole = whole(type);
    return decode(encode(value, whole), whole);
  }

  /** A tree prints itself with no setting in the way, but an object in it needs the mapper. */
  private String print(Object tree) {
    try {
      return holdsObject(tree)
          ? new String(encode(tree, tree.getClass()), StandardCharsets.UTF_8)
          : tree.toString();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private static boolean holdsObject(Object node) {
    return node.getClass().getSimpleName().equals("POJONode")
        || StreamSupport.stream(((Iterable<?>) node).spliterator(), false)
            .anyMatch(JsonCodec::holdsObject);
  }

  /** A field's own {@code Type} may be a variable, which means nothing to Jackson. */
  static Type whole(ResolvableType type) {
    Class<?> raw = type.toClass();
    if (!type.hasGenerics() || type.hasUnresolvableGenerics()) {
      return raw;
    }
    ResolvableType[] arguments =
        Stream.of(type.getGenerics())
            .map(argument -> ResolvableType.forType(whole(argument)))
            .toArray(ResolvableType[]::new);
    return ResolvableType.forClassWithGenerics(raw, arguments).getType();
  }

  abstract void write(Object value, Type type, OutputStream out) throws IOException;

  /** Returns what is wrong with the type's definition, if that is what the failure is about. */
  abstract @Nullable String faultOfDefinition(Exception failure);

  @Override
  public final byte[] encode(Object value, Type type) throws IOException {
    BoundedBuffer buffer = new BoundedBuffer(maxBytes);
    try {
      write(value, type, buffer);
    } catch (IOException | RuntimeException failure) {
      buffer.refuseOverflow();
      throw failure;
    }
    return buffer.toByteArray();
  }

  /** Jackson only says that it has no way to create a type when it is asked to. */
  final @Nullable String whyUnreadable(Type type) {
    try {
      decode(new byte[] {'{', '}'}, type);
      return null;
    } catch (IOException | RuntimeException failure) {
      return faultOfDefinition(failure);
    }
  }

  /**
   * The members through which Jackson writes and reads a bean's properties.
   *
   * @param computes whether it also writes one that it does not read, such as a total
   */
  record Accessors(Set<Member> getters, Set<Member> setters, boolean computes) {}
}
