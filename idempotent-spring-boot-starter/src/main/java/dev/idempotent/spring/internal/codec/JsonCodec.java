package dev.idempotent.spring.internal.codec;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.idempotent.spring.ResultCodec;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.util.ClassUtils;

/**
 * JSON by a copy of the application's mapper. The copy keeps its modules and mix-ins, drops the
 * settings that lose information, and never takes a class's name from stored data.
 */
abstract class JsonCodec implements ResultCodec {

  private static final ClassLoader LOADER = JsonCodec.class.getClassLoader();

  private final int maxBytes;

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
}
