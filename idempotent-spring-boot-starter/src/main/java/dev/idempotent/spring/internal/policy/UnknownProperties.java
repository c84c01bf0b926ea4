package dev.idempotent.spring.internal.policy;

import java.lang.reflect.RecordComponent;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.logging.LogFactory;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName.Form;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.ResolvableType;
import org.springframework.core.env.Environment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** Warns, at start-up, of each {@code idempotent.*} that {@link IdempotentProperties} lacks. */
final class UnknownProperties {
  private static final ConfigurationPropertyName ROOT = ConfigurationPropertyName.of("idempotent");

  private UnknownProperties() {}

  static void check(Environment environment, IdempotentProperties properties) {
    Set<ConfigurationPropertyName> seen = new HashSet<>();
    for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
      if (source instanceof IterableConfigurationPropertySource names) {
        boolean variables = source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource;
        for (ConfigurationPropertyName name :
            names
                .filter(ROOT::isAncestorOf)
                .filter(each -> !MisplacedKeys.KEYS.isAncestorOf(each))) {
          ConfigurationProperty property = source.getConfigurationProperty(name);
          // YAML gives a section that has nothing in it as empty text.
          if (property != null && !"".equals(property.getValue()) && seen.add(name)) {
            check(property, variables, properties.operations().keySet());
          }
        }
      }
    }
  }

  private static void check(ConfigurationProperty property, boolean variable, Set<String> bound) {
    ConfigurationPropertyName name = property.getName();
    List<String> elements = elements(name);
    String index =
        IntStream.range(0, name.getNumberOfElements() - 1)
            .filter(name::isNumericIndex)
            .mapToObj(i -> name.getElement(i, Form.ORIGINAL))
            .findFirst()
            .orElse("0");
    String written = String.join(".", elements);
    // In a variable, an underscore may also stand for a dash.
    if (known(bound, index).stream()
        .anyMatch(
            known ->
                variable
                    ? Spelling.relaxed(known).equals(Spelling.relaxed(written))
                    : relaxed(elements(ConfigurationPropertyName.adapt(known, '.')))
                        .equals(relaxed(elements)))) {
      return;
    }
    Set<String> operations = new HashSet<>(bound);
    if (elements.size() > 3) {
      // The binder may have split an operation's name at its dots or underscores.
      operations.add(String.join(variable ? "" : ".", elements.subList(2, elements.size() - 1)));
    }
    LogFactory.getLog(UnknownProperties.class)
        .warn(
            name
                + " is no known setting, and has no effect. The nearest is "
                + Spelling.nearest(written, known(operations, index)).orElseThrow()
                + (property.getOrigin() == null ? "." : ". See " + property.getOrigin()));
  }

  /** Returns the name's parts, without the position in a list of values. */
  private static List<String> elements(ConfigurationPropertyName name) {
    int count = name.getNumberOfElements();
    return IntStream.range(0, name.isNumericIndex(count - 1) ? count - 1 : count)
        .mapToObj(i -> name.getElement(i, Form.ORIGINAL))
        .toList();
  }

  private static List<String> relaxed(List<String> elements) {
    return elements.stream().map(Spelling::relaxed).toList();
  }

  /** Returns all names that there are for these operations and the rule at this index. */
  private static List<String> known(Collection<String> operations, String index) {
    return names(
            ROOT.toString(), ResolvableType.forClass(IdempotentProperties.class), operations, index)
        .toList();
  }

  private static Stream<String> names(
      String name, ResolvableType type, Collection<String> keys, String index) {
    if (type.toClass() == Map.class) {
      return keys.stream()
          .map(key -> key.matches("[a-zA-Z0-9_-]+") ? "." + key : "[" + key + "]")
          .flatMap(key -> names(name + key, type.getGeneric(1), keys, index));
    }
    if (type.toClass() == List.class && type.getGeneric().toClass().isRecord()) {
      return names(name + "[" + index + "]", type.getGeneric(), keys, index);
    }
    RecordComponent[] components = type.toClass().getRecordComponents();
    return components == null
        ? Stream.of(name)
        : Stream.of(components)
            .flatMap(
                component ->
                    names(
                        name + "." + DataObjectPropertyName.toDashedForm(component.getName()),
                        ResolvableType.forType(component.getGenericType()),
                        keys,
                        index));
  }
}
