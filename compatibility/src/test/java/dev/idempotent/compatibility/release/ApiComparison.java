package dev.idempotent.compatibility.release;

import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.filter.ClassFilter;
import japicmp.model.AccessModifier;
import japicmp.model.JApiClass;
import japicmp.model.JApiCompatibility;
import japicmp.model.JApiField;
import japicmp.model.JApiMethod;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import javassist.CtClass;
import javassist.CtField;
import javassist.CtMethod;
import javassist.Modifier;
import javassist.bytecode.AnnotationDefaultAttribute;

/**
 * Finds what would break a user of the public packages: all that japicmp calls binary or source
 * incompatible, and what it does not know about annotations, records and constants.
 */
final class ApiComparison {
  static final Set<String> PUBLIC_PACKAGES =
      Set.of(
          "dev.idempotent",
          "dev.idempotent.store",
          "dev.idempotent.spring",
          "dev.idempotent.spring.web",
          "dev.idempotent.spring.test");

  private final Set<String> breaks = new TreeSet<>();
  private final Set<String> packages = new TreeSet<>();

  ApiComparison(List<Path> before, List<Path> after, List<Path> libraries) {
    JarArchiveComparatorOptions options = new JarArchiveComparatorOptions();
    options.setAccessModifier(AccessModifier.PROTECTED);
    // With one class path, japicmp would also look in this JVM's, which has today's classes.
    options.setClassPathMode(JarArchiveComparatorOptions.ClassPathMode.TWO_SEPARATE_CLASSPATHS);
    options.setOldClassPath(names(before, libraries));
    options.setNewClassPath(names(after, libraries));
    ClassFilter inPublicPackage = type -> PUBLIC_PACKAGES.contains(type.getPackageName());
    options.getFilters().getIncludes().add(inPublicPackage);

    for (JApiClass type :
        new JarArchiveComparator(options).compare(archives(before), archives(after))) {
      type.getOldClass().filter(ApiComparison::isVisible).ifPresent(old -> compare(type, old));
    }
  }

  Set<String> breaks() {
    return breaks;
  }

  /** The packages in which a type was compared. */
  Set<String> packages() {
    return packages;
  }

  private void compare(JApiClass type, CtClass old) {
    packages.add(old.getPackageName());
    String name = type.getFullyQualifiedName();
    report(name, type);
    report(name, type.getSuperclass());
    type.getInterfaces().forEach(implemented -> report(name, implemented));
    type.getConstructors().forEach(constructor -> report(name, constructor));
    type.getFields().forEach(field -> compareField(name + "." + field.getName(), field));
    for (JApiMethod method : type.getMethods()) {
      String member = name + "." + method.getName();
      if (old.isAnnotation()) {
        compareAttribute(member, method);
      } else {
        report(member, method);
      }
    }
    if (old.getClassFile2().getSuperclass().equals(Record.class.getName())
        && type.getNewClass().filter(now -> !components(now).equals(components(old))).isPresent()) {
      breaks.add(name + ": RECORD_COMPONENTS_CHANGED");
    }
  }

  /** A constant's value is compiled into its users. */
  private void compareField(String name, JApiField field) {
    report(name, field);
    Optional<Object> value = field.getOldFieldOptional().map(CtField::getConstantValue);
    if (value.isPresent()
        && !value.equals(field.getNewFieldOptional().map(CtField::getConstantValue))) {
      breaks.add(name + ": CONSTANT_CHANGED");
    }
  }

  /** To japicmp a new attribute is an abstract method, with or without a default. */
  private void compareAttribute(String name, JApiMethod attribute) {
    Optional<String> before = attribute.getOldMethod().flatMap(ApiComparison::defaultValue);
    Optional<String> after = attribute.getNewMethod().flatMap(ApiComparison::defaultValue);
    if (attribute.getOldMethod().isEmpty()) {
      if (after.isEmpty()) {
        breaks.add(name + ": ATTRIBUTE_ADDED_WITHOUT_DEFAULT");
      }
      return;
    }
    report(name, attribute);
    if (before.isPresent() && !before.equals(after)) {
      breaks.add(name + ": ATTRIBUTE_DEFAULT_CHANGED");
    }
  }

  private void report(String name, JApiCompatibility element) {
    element.getCompatibilityChanges().stream()
        .filter(change -> !change.isBinaryCompatible() || !change.isSourceCompatible())
        .forEach(change -> breaks.add(name + ": " + change.getType()));
  }

  private static boolean isVisible(CtClass type) {
    return Modifier.isPublic(type.getModifiers()) || Modifier.isProtected(type.getModifiers());
  }

  private static Optional<String> defaultValue(CtMethod attribute) {
    return Optional.ofNullable(
            attribute.getMethodInfo2().getAttribute(AnnotationDefaultAttribute.tag))
        .map(value -> ((AnnotationDefaultAttribute) value).getDefaultValue().toString());
  }

  private static List<String> components(CtClass type) {
    return Stream.of(type.getDeclaredFields())
        .filter(field -> !Modifier.isStatic(field.getModifiers()))
        .map(CtField::getName)
        .toList();
  }

  private static List<String> names(List<Path> jars, List<Path> libraries) {
    return Stream.concat(jars.stream(), libraries.stream()).map(Path::toString).toList();
  }

  private static List<JApiCmpArchive> archives(List<Path> jars) {
    return jars.stream().map(jar -> new JApiCmpArchive(jar.toFile(), "n.a.")).toList();
  }
}
