package dev.idempotent.spring.internal.key;

import dev.idempotent.NotInFingerprint;
import dev.idempotent.spring.internal.compat.ConstructorStamps;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.security.Principal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.InputStreamSource;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * How {@link Fingerprint} reads the objects of one class; worked out once for each class. This is
 * where the fields of the application's own classes are opened.
 *
 * @param stamps the fields that a constructor fills from the clock or a random source
 * @param counted the fields that are not marked {@link NotInFingerprint}
 * @param plain whether its objects count by their fields and by nothing else
 */
@SuppressWarnings("ArrayRecordComponent") // Layouts are never compared.
record ClassLayout(
    Kind kind,
    String name,
    List<Field> fields,
    Set<Field> stamps,
    StandIns.Library library,
    byte[] encodedName,
    CountedField[] counted,
    boolean plain) {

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
    /** A collection or map, which may have fields of the application's beside its members. */
    CONTAINER,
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

  /** The fields of these libraries' collections are only their workings. */
  private static final Pattern LIBRARY =
      Pattern.compile(
          "(kotlinx?|scala|jakarta|org\\.(apache|bson|eclipse|hibernate|json|jooq|springframework(?!\\.samples))|com\\.(alibaba|fasterxml|google|nimbusds)|cn\\.hutool|io\\.(netty|vavr)|it\\.unimi|net\\.minidev|tools\\.jackson)\\..*");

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

  static @Nullable Object read(Field field, Object owner) {
    return ReflectionUtils.getField(field, owner);
  }

  private static ClassLayout of(Class<?> type, Kind kind, String name, List<Field> fields) {
    List<String> names = supertypes(type).map(Class::getName).toList();
    Set<Field> stamps = ConstructorStamps.among(fields);
    StandIns.Library library = StandIns.Library.of(names);
    return new ClassLayout(
        kind,
        name,
        List.copyOf(fields),
        stamps,
        library,
        Encoder.encode(name),
        fields.stream()
            .filter(field -> !field.isAnnotationPresent(NotInFingerprint.class))
            .map(field -> new CountedField(field, stamps.contains(field)))
            .toArray(CountedField[]::new),
        kind == Kind.FIELDS
            && library == StandIns.Library.NONE
            && Stream.of(Principal.class, InputStreamSource.class)
                .noneMatch(special -> special.isAssignableFrom(type)));
  }

  private static ClassLayout inspect(Class<?> type) {
    for (String supertype : supertypes(type).map(Class::getName).toList()) {
      Kind kind = FRAMEWORK_TYPES.contains(supertype) ? Kind.SKIPPED : SPECIAL_TYPES.get(supertype);
      if (kind != null) {
        return of(type, kind, supertype, List.of());
      }
    }
    List<Field> fields = new ArrayList<>();
    ReflectionUtils.doWithFields(type, fields::add, ClassLayout::holdsContent);
    // The sort is stable, so a field that hides another of its name keeps its place.
    fields.sort(Comparator.comparing(Field::getName));
    if (Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type)) {
      fields.removeIf(
          field ->
              isFromJdk(field.getDeclaringClass())
                  || LIBRARY.matcher(field.getDeclaringClass().getName()).matches()
                  || !field.trySetAccessible());
      return of(type, Kind.CONTAINER, type.getName(), fields);
    }
    boolean allTransient =
        fields.isEmpty()
            && supertypes(type)
                .flatMap(each -> Arrays.stream(each.getDeclaredFields()))
                .anyMatch(
                    field -> !field.isSynthetic() && !Modifier.isStatic(field.getModifiers()));
    if (!isFromJdk(type)
        && !allTransient
        && !type.isHidden()
        && fields.stream().allMatch(Field::trySetAccessible)) {
      // The simple name tells a Debit from a Credit, and survives a move to another package.
      return of(type, Kind.FIELDS, type.getSimpleName(), fields);
    }
    boolean value = overrides(type, "toString") && overrides(type, "equals", Object.class);
    return of(type, value ? Kind.TEXT : Kind.UNREADABLE, type.getName(), List.of());
  }

  /** JDK classes stay closed even with --add-opens, since another instance may lack that flag. */
  private static boolean isFromJdk(Class<?> type) {
    return type.getClassLoader() == null
        || type.getClassLoader() == ClassLoader.getPlatformClassLoader();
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

  static boolean overrides(Class<?> type, String name, Class<?>... parameters) {
    return ClassUtils.getMethod(type, name, parameters).getDeclaringClass() != Object.class;
  }
}
