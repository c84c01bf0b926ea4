package dev.idempotent.spring.internal.codec;

import java.lang.annotation.Annotation;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.objenesis.SpringObjenesis;
import org.springframework.util.ReflectionUtils;

/**
 * The state of one class that occurs in results, reached without its getters and setters.
 *
 * @param open whether its fields can be read; not so for the JDK's classes and libraries' values
 * @param parts the fields that a replay must bring back
 * @param hidden the fields that the application has said are not to be written
 * @param subtypes the subclasses that it permits, or lists in {@code @JsonSubTypes}
 * @param annotations Jackson's, on the class and on its parts
 */
record ResultClass(
    Class<?> type,
    boolean open,
    List<Part> parts,
    List<Field> hidden,
    List<Class<?>> subtypes,
    List<MergedAnnotation<Annotation>> annotations) {

  private static final SpringObjenesis OBJENESIS = new SpringObjenesis();

  private static final ClassValue<Creator> CREATORS =
      new ClassValue<>() {
        @Override
        protected Creator computeValue(Class<?> type) {
          return Creator.of(type);
        }
      };

  /** Returns whether the field can now be read and written. */
  static boolean unlock(Field field) {
    return field.trySetAccessible();
  }

  /** Returns whether this is Jackson's {@code JsonNode}, or one of its subclasses. */
  boolean isTree() {
    return !open && JsonCodec.isJacksons(type) && type.getSimpleName().endsWith("Node");
  }

  /**
   * Returns what a library's container holds, in the JDK's classes, or else null. Guava's and
   * Vavr's {@code equals} would rely on that of the elements, and Gson's rounds numbers.
   */
  @Nullable Object contentOf(Object value) {
    if (type.getName().startsWith("com.google.gson.")) {
      return value.toString();
    } else if (type.getName().startsWith("io.vavr.collection.")
        && value instanceof Iterable<?> items) {
      return StreamSupport.stream(items.spliterator(), false).toList();
    } else if (type.getName().startsWith("com.google.common.")) {
      for (String name : List.of("asMap", "rowMap", "asSet")) {
        Method view = ReflectionUtils.findMethod(type, name);
        if (view != null && view.trySetAccessible()) {
          return ReflectionUtils.invokeMethod(view, value);
        }
      }
    }
    return null;
  }

  /** Returns the only instance of a Kotlin {@code object}, or null for any other class. */
  @Nullable Object onlyInstance() {
    Field field =
        parts.isEmpty() && KotlinDetector.isKotlinType(type)
            ? ReflectionUtils.findField(type, "INSTANCE", type)
            : null;
    return field != null && Modifier.isStatic(field.getModifiers()) && unlock(field)
        ? ReflectionUtils.getField(field, null)
        : null;
  }

  /** Returns an object with these values, which are given by the names of its parts. */
  Object create(Map<String, @Nullable Object> values) {
    Object only = onlyInstance();
    if (only != null) {
      return only;
    }
    Creator creator = CREATORS.get(type);
    Object object =
        creator.constructor == null
            ? OBJENESIS.newInstance(type)
            : BeanUtils.instantiateClass(
                creator.constructor, creator.arguments.stream().map(values::get).toArray());
    for (Part part : type.isRecord() ? List.<Part>of() : parts) {
      if (values.containsKey(part.name())) {
        ReflectionUtils.setField(part.field(), object, values.get(part.name()));
      }
    }
    return object;
  }

  /**
   * A record's canonical constructor, or else the one without arguments, which initializes the
   * fields that are not kept. A class without one is created as Spring creates its proxies.
   */
  private record Creator(@Nullable Constructor<?> constructor, List<String> arguments) {

    static Creator of(Class<?> type) {
      List<RecordComponent> components =
          type.isRecord() ? List.of(type.getRecordComponents()) : List.of();
      try {
        return new Creator(
            type.getDeclaredConstructor(
                components.stream().map(RecordComponent::getType).toArray(Class<?>[]::new)),
            components.stream().map(RecordComponent::getName).toList());
      } catch (NoSuchMethodException none) {
        return new Creator(null, List.of());
      }
    }
  }

  /**
   * One field.
   *
   * @param name the field's, after {@code super.} if a subclass has one of that name too
   * @param visible whether it is public or has a getter
   * @param leftOut the fields of its value that {@code @JsonIgnoreProperties} leaves out here
   */
  record Part(String name, Field field, boolean visible, Set<String> leftOut) {

    @Nullable Object of(Object owner) {
      return ReflectionUtils.getField(field, owner);
    }

    ResolvableType typeIn(ResolvableType owner) {
      return ResolvableType.forField(field, owner);
    }
  }
}
