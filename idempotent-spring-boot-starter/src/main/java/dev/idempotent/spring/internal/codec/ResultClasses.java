package dev.idempotent.spring.internal.codec;

import static org.springframework.core.annotation.MergedAnnotations.SearchStrategy.TYPE_HIERARCHY;

import dev.idempotent.spring.internal.codec.ResultClass.Part;
import dev.idempotent.spring.internal.compat.LibraryMember;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.util.ReflectionUtils;

/**
 * Works out, once for each class, which of its fields belong to a result. Jackson's annotations are
 * read by name, since an application with its own codec may not have them.
 */
final class ResultClasses {

  /** These libraries' fields hold caches and lazy forms, so they are not compared or stored. */
  private static final Pattern LIBRARY_VALUES =
      Pattern.compile(
          "(com\\.google\\.(common|gson|protobuf)|org\\.joda|org\\.javamoney|io\\.vavr\\.collection)\\..*"
              + "|.*\\.jackson\\.databind\\.(JsonNode|node\\..*)");

  private final Map<Class<?>, ResultClass> known = new ConcurrentHashMap<>();
  private final Function<Class<?>, @Nullable Class<?>> mixIns;

  /** Gives the JSON of a {@code JsonNode}. */
  final Function<Object, String> printer;

  /** For a codec that has no mapper to ask. */
  ResultClasses() {
    this(any -> null, Object::toString);
  }

  ResultClasses(Function<Class<?>, @Nullable Class<?>> mixIns, Function<Object, String> printer) {
    this.printer = printer;
    this.mixIns = mixIns;
  }

  ResultClass of(Class<?> type) {
    ResultClass found = known.get(type);
    return found != null ? found : known.computeIfAbsent(type, this::inspect);
  }

  static boolean isFromJdk(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    return loader == null || loader == ClassLoader.getPlatformClassLoader();
  }

  /** Returns the entity behind a Hibernate proxy, whose own fields are empty. */
  static Object unproxied(Object value) {
    return value.getClass().getName().contains("$HibernateProxy")
        ? Objects.requireNonNull(LibraryMember.HIBERNATE_UNPROXY.call(null, value))
        : value;
  }

  /** Returns a name as it is under any naming strategy. */
  static String relaxed(String name) {
    return name.replace("_", "").replace("-", "").toLowerCase(Locale.ROOT);
  }

  private ResultClass inspect(Class<?> type) {
    if (isFromJdk(type)
        || type.isArray()
        || type.isHidden()
        || Enum.class.isAssignableFrom(type)
        || isLibraryValue(type)) {
      return new ResultClass(type, false, List.of(), List.of(), List.of(), List.of());
    }
    List<Class<?>> sources =
        Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
            .flatMap(each -> Stream.<Class<?>>of(each, mixIns.apply(each)))
            .filter(each -> each != null && !isFromJdk(each))
            .toList();
    List<MergedAnnotation<Annotation>> annotations = new ArrayList<>(annotationsOf(sources));
    Set<String> leftOut = leftOut(annotations);
    List<Class<?>> subtypes = subtypes(type, annotations);
    List<Method> methods =
        sources.stream()
            .flatMap(each -> Stream.of(ReflectionUtils.getDeclaredMethods(each)))
            .toList();
    List<Field> fields = new ArrayList<>();
    ReflectionUtils.doWithFields(type, fields::add, ResultClasses::holdsState);
    boolean open = true;
    List<Part> parts = new ArrayList<>();
    List<Field> hidden = new ArrayList<>();
    Set<String> names = new HashSet<>();
    for (Field field : fields) {
      if (isFromJdk(field.getDeclaringClass())) {
        open &= Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type);
        continue;
      }
      List<Method> accessors = methods.stream().filter(each -> accesses(each, field)).toList();
      List<Method> getters = accessors.stream().filter(m -> m.getParameterCount() == 0).toList();
      List<AnnotatedElement> members = new ArrayList<>(accessors);
      members.add(field);
      sources.stream()
          .filter(source -> !source.isAssignableFrom(type))
          .flatMap(mixIn -> Stream.ofNullable(ReflectionUtils.findField(mixIn, field.getName())))
          .forEach(members::add);
      List<MergedAnnotation<Annotation>> own = annotationsOf(members);
      boolean visible = !getters.isEmpty() || Modifier.isPublic(field.getModifiers());
      if (leftOut.contains(relaxed(field.getName())) || isHidden(field, getters, own)) {
        hidden.add(field);
      } else {
        open &= ResultClass.unlock(field);
        String name = field.getName();
        while (!names.add(name)) {
          name = "super." + name;
        }
        parts.add(new Part(name, field, visible, leftOut(own)));
        annotations.addAll(own);
      }
    }
    return new ResultClass(type, open, open ? parts : List.of(), hidden, subtypes, annotations);
  }

  private static boolean isLibraryValue(Class<?> type) {
    return LIBRARY_VALUES.matcher(type.getName()).matches()
        || Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
            .anyMatch(each -> each.getName().equals("com.google.protobuf.AbstractMessageLite"));
  }

  /** A {@code $} marks what a compiler or an agent has added, such as Kotlin's lazy delegates. */
  private static boolean holdsState(Field field) {
    return !Modifier.isStatic(field.getModifiers()) && !field.getName().contains("$");
  }

  /** Lombok and Kotlin give {@code isPaid} the accessors {@code isPaid} and {@code setPaid}. */
  private static boolean accesses(Method method, Field field) {
    String property = field.getName().replaceFirst("^is(?=\\p{Lu})", "");
    return !Modifier.isStatic(method.getModifiers())
        && method.getParameterCount() <= 1
        && Stream.of("", "get", "is", "set")
            .anyMatch(
                prefix ->
                    method.getName().equalsIgnoreCase(prefix + field.getName())
                        || method.getName().equalsIgnoreCase(prefix + property));
  }

  /** Returns whether the application has said that the field is not to be written. */
  private boolean isHidden(
      Field field, List<Method> getters, List<MergedAnnotation<Annotation>> own) {
    boolean published =
        getters.stream()
            .map(getter -> annotationsOf(List.of(getter)))
            .anyMatch(
                each ->
                    named(each, "JsonProperty").findAny().isPresent() && !isOn(each, "JsonIgnore"));
    List<Class<?>> type = new ArrayList<>(List.of(field.getType()));
    Stream.ofNullable(mixIns.apply(field.getType())).forEach(type::add);
    return (Modifier.isTransient(field.getModifiers()) && getters.isEmpty())
        || (isOn(own, "JsonIgnore") && !published)
        || isOn(annotationsOf(type), "JsonIgnoreType")
        || named(own, "JsonProperty")
            .anyMatch(
                each -> each.getValue("access").orElseThrow().toString().equals("WRITE_ONLY"));
  }

  private static Set<String> leftOut(List<MergedAnnotation<Annotation>> annotations) {
    return named(annotations, "JsonIgnoreProperties")
        .filter(each -> !each.getBoolean("allowGetters"))
        .flatMap(each -> Arrays.stream(each.getStringArray("value")))
        .map(ResultClasses::relaxed)
        .collect(Collectors.toSet());
  }

  private static List<Class<?>> subtypes(
      Class<?> type, List<MergedAnnotation<Annotation>> annotations) {
    Stream<Class<?>> listed =
        named(annotations, "JsonSubTypes")
            .flatMap(
                each -> Stream.of(each.getValue("value", MergedAnnotation[].class).orElseThrow()))
            .map(subtype -> subtype.getClass("value"));
    return Stream.concat(listed, permitted(type)).filter(type::isAssignableFrom).toList();
  }

  private static Stream<Class<?>> permitted(Class<?> type) {
    return Stream.ofNullable(type.getPermittedSubclasses())
        .flatMap(Arrays::stream)
        .flatMap(each -> Stream.concat(Stream.of(each), permitted(each)));
  }

  private static List<MergedAnnotation<Annotation>> annotationsOf(
      List<? extends AnnotatedElement> elements) {
    return elements.stream()
        .flatMap(element -> MergedAnnotations.from(element, TYPE_HIERARCHY).stream())
        .filter(each -> JsonCodec.isJacksons(each.getType()))
        .toList();
  }

  private static boolean isOn(List<MergedAnnotation<Annotation>> annotations, String name) {
    return named(annotations, name).anyMatch(each -> each.getBoolean("value"));
  }

  private static Stream<MergedAnnotation<Annotation>> named(
      List<MergedAnnotation<Annotation>> annotations, String name) {
    return annotations.stream().filter(each -> each.getType().getSimpleName().equals(name));
  }
}
