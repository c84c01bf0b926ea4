package dev.idempotent.spring.internal.key;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * How {@link Fingerprint} reads the objects of one class; worked out once for each class. This is
 * where the fields of the application's own classes are opened.
 */
record ClassLayout(Kind kind, String name, List<Field> fields) {

  enum Kind {
    /** Part of the framework's machinery, not of what was asked. */
    SKIPPED,
    /** An upload on Spring MVC. */
    SERVLET_PART,
    /** An upload on WebFlux. */
    REACTIVE_PART,
    /** An {@code HttpEntity}, which counts by its body. */
    ENTITY,
    FIELDS,
    /** A value of the JDK's, whose fields are closed to us. */
    TEXT,
    UNREADABLE
  }

  // By name, since most of these are optional.
  private static final Set<String> FRAMEWORK_TYPES =
      Set.of(
          "jakarta.servlet.ServletRequest",
          "jakarta.servlet.ServletResponse",
          "jakarta.servlet.http.HttpSession",
          "java.io.OutputStream",
          "java.io.Writer",
          "org.springframework.http.HttpHeaders",
          "org.springframework.http.server.reactive.ServerHttpRequest",
          "org.springframework.http.server.reactive.ServerHttpResponse",
          "org.springframework.ui.Model",
          "org.springframework.ui.ModelMap",
          "org.springframework.validation.Errors",
          "org.springframework.web.bind.support.SessionStatus",
          "org.springframework.web.context.request.WebRequest",
          "org.springframework.web.server.ServerWebExchange",
          "org.springframework.web.server.WebSession",
          "org.springframework.web.util.UriBuilder");

  private static final Map<String, Kind> SPECIAL_TYPES =
      Map.of(
          "jakarta.servlet.http.Part", Kind.SERVLET_PART,
          "org.springframework.http.codec.multipart.Part", Kind.REACTIVE_PART,
          "org.springframework.http.HttpEntity", Kind.ENTITY,
          "org.reactivestreams.Publisher", Kind.UNREADABLE);

  private static final ClassValue<ClassLayout> LAYOUTS =
      new ClassValue<>() {
        @Override
        protected ClassLayout computeValue(Class<?> type) {
          return inspect(type);
        }
      };

  static ClassLayout of(Class<?> type) {
    return LAYOUTS.get(type);
  }

  static boolean isFrameworkType(Class<?> type) {
    return supertypes(type).map(Class::getName).anyMatch(FRAMEWORK_TYPES::contains);
  }

  private static ClassLayout inspect(Class<?> type) {
    for (String supertype : supertypes(type).map(Class::getName).toList()) {
      Kind kind = FRAMEWORK_TYPES.contains(supertype) ? Kind.SKIPPED : SPECIAL_TYPES.get(supertype);
      if (kind != null) {
        return new ClassLayout(kind, supertype, List.of());
      }
    }
    List<Field> fields = new ArrayList<>();
    ReflectionUtils.doWithFields(type, fields::add, ClassLayout::holdsContent);
    // The sort is stable, so a field that hides another of its name keeps its place.
    fields.sort(Comparator.comparing(Field::getName));
    // JDK classes stay closed even with --add-opens, since another instance may lack that flag.
    boolean fromJdk =
        type.getClassLoader() == null
            || type.getClassLoader() == ClassLoader.getPlatformClassLoader();
    boolean allTransient =
        fields.isEmpty()
            && supertypes(type)
                .flatMap(each -> Arrays.stream(each.getDeclaredFields()))
                .anyMatch(
                    field -> !field.isSynthetic() && !Modifier.isStatic(field.getModifiers()));
    if (!fromJdk
        && !allTransient
        && !type.isHidden()
        && fields.stream().allMatch(Field::trySetAccessible)) {
      // The simple name tells a Debit from a Credit, and survives a move to another package.
      return new ClassLayout(Kind.FIELDS, type.getSimpleName(), List.copyOf(fields));
    }
    boolean value = overrides(type, "toString") && overrides(type, "equals", Object.class);
    return new ClassLayout(value ? Kind.TEXT : Kind.UNREADABLE, type.getName(), List.of());
  }

  private static Stream<Class<?>> supertypes(Class<?> type) {
    Stream<Class<?>> parents =
        Stream.concat(Stream.ofNullable(type.getSuperclass()), Arrays.stream(type.getInterfaces()));
    return Stream.concat(Stream.of(type), parents.flatMap(ClassLayout::supertypes));
  }

  private static boolean holdsContent(Field field) {
    return !field.isSynthetic()
        && (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0;
  }

  private static boolean overrides(Class<?> type, String name, Class<?>... parameters) {
    return ClassUtils.getMethod(type, name, parameters).getDeclaringClass() != Object.class;
  }
}
