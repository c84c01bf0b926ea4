package dev.idempotent.spring.internal.compat;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import kotlin.jvm.JvmClassMappingKt;
import kotlin.reflect.KClass;
import kotlin.reflect.KFunction;
import kotlin.reflect.KType;
import kotlin.reflect.full.KClasses;
import kotlin.reflect.jvm.ReflectJvmMapping;
import org.jspecify.annotations.Nullable;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ResolvableType;

/**
 * Reads the value classes that Kotlin's compiler erases from a signature. {@code Result} is one.
 * Without kotlin-reflect, a method is what Java sees.
 */
public final class KotlinTypes {
  private KotlinTypes() {}

  /**
   * Returns what a {@code Result} holds, which may be its failure, and any other value as it is.
   */
  public static @Nullable Object unboxResult(@Nullable Object value) {
    return value != null && value.getClass().getName().equals("kotlin.Result")
        ? LibraryMember.KOTLIN_RESULT_UNBOX.call(value)
        : value;
  }

  /** Returns the {@code T} of a function that returns a {@code Result<T>} unboxed, or else null. */
  public static @Nullable ResolvableType inUnboxedResult(Method method) {
    return isReadable(method) && method.getReturnType() == Object.class
        ? Reflect.inResult(method)
        : null;
  }

  /**
   * Returns the one field of each value class that the function's signature holds, at any depth.
   */
  public static Set<Field> valueClassFields(Method method) {
    return isReadable(method) ? Reflect.valueClassFields(method) : Set.of();
  }

  /** Returns a parameter's value class, or null if it has none. */
  public static @Nullable Class<?> valueClassOf(Method method, int parameter) {
    return isReadable(method) ? Reflect.valueClassOf(method, parameter) : null;
  }

  private static boolean isReadable(Method method) {
    return KotlinDetector.isKotlinReflectPresent()
        && KotlinDetector.isKotlinType(method.getDeclaringClass());
  }

  /** A class of its own, since Kotlin is optional. */
  private static final class Reflect {
    static @Nullable ResolvableType inResult(Method method) {
      KFunction<?> function = ReflectJvmMapping.getKotlinFunction(method);
      ResolvableType type =
          function == null || function.isSuspend() ? null : boxed(function.getReturnType());
      return type != null && type.toClass().getName().equals("kotlin.Result")
          ? type.getGeneric()
          : null;
    }

    private static ResolvableType boxed(@Nullable KType type) {
      if (type == null || !(type.getClassifier() instanceof KClass<?> declared)) {
        return ResolvableType.forClass(Object.class);
      }
      Class<?> raw = JvmClassMappingKt.getJavaObjectType(declared);
      return raw.getTypeParameters().length == 0
          ? ResolvableType.forClass(raw)
          : ResolvableType.forClassWithGenerics(
              raw,
              type.getArguments().stream()
                  .limit(raw.getTypeParameters().length)
                  .map(argument -> boxed(argument.getType()))
                  .toArray(ResolvableType[]::new));
    }

    static @Nullable Class<?> valueClassOf(Method method, int parameter) {
      KFunction<?> function = ReflectJvmMapping.getKotlinFunction(method);
      // The first is the bean itself.
      Class<?> type =
          function == null || parameter + 1 >= function.getParameters().size()
              ? Object.class
              : boxed(function.getParameters().get(parameter + 1).getType()).toClass();
      return KotlinDetector.isInlineClass(type) ? type : null;
    }

    static Set<Field> valueClassFields(Method method) {
      KFunction<?> function = ReflectJvmMapping.getKotlinFunction(method);
      Set<Class<?>> found = new HashSet<>();
      if (function != null) {
        function.getParameters().stream().skip(1).forEach(each -> search(each.getType(), found));
        search(function.getReturnType(), found);
      }
      return found.stream()
          .filter(KotlinDetector::isInlineClass)
          .flatMap(type -> Stream.of(type.getDeclaredFields()))
          .filter(field -> !Modifier.isStatic(field.getModifiers()))
          .collect(Collectors.toSet());
    }

    private static void search(@Nullable KType type, Set<Class<?>> found) {
      if (type == null || !(type.getClassifier() instanceof KClass<?> declared)) {
        return;
      }
      type.getArguments().forEach(argument -> search(argument.getType(), found));
      Class<?> raw = JvmClassMappingKt.getJavaObjectType(declared);
      if (KotlinDetector.isKotlinType(raw) && found.add(raw)) {
        KClasses.getMemberProperties(declared).forEach(each -> search(each.getReturnType(), found));
      }
    }
  }
}
