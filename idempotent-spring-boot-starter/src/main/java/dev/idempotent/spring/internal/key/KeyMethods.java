package dev.idempotent.spring.internal.key;

import java.text.MessageFormat;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.core.convert.TypeDescriptor;
import org.springframework.expression.AccessException;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.MethodExecutor;
import org.springframework.expression.TypedValue;
import org.springframework.expression.spel.support.ReflectiveMethodResolver;

/**
 * Watches the methods that a key calls to make text. Left alone, they turn an absent value into
 * "null", which unrelated calls share, and an object into its address, which no duplicate has.
 */
final class KeyMethods extends ReflectiveMethodResolver {

  private static final Set<String> JOINING =
      Set.of("format", "formatted", "valueOf", "join", "concat", "toString", "hash", "hashCode");
  private static final Set<Object> JOINERS =
      Set.of(String.class, Objects.class, MessageFormat.class);

  /** What reads the content of a JSON node, and gives "", "null" or 0 where there is none. */
  private static final Pattern READING =
      Pattern.compile("as(Text|String|Int|Long|Double)|(int|long|double)Value|toString|hashCode");

  private final KeyText key;

  KeyMethods(KeyText key) {
    this.key = key;
  }

  @Override
  public @Nullable MethodExecutor resolve(
      EvaluationContext context, Object target, String name, List<TypeDescriptor> argumentTypes)
      throws AccessException {
    boolean reads = argumentTypes.isEmpty() && READING.matcher(name).matches();
    boolean joins =
        JOINING.contains(name)
            && !argumentTypes.isEmpty()
            && (target instanceof String || (target instanceof Class && JOINERS.contains(target)))
            // This one has a default for null.
            && !(name.equals("toString") && argumentTypes.size() == 2);
    // Null fits several of String.valueOf's overloads.
    if (joins && name.equals("valueOf") && argumentTypes.get(0) == null) {
      key.metAbsent(1, true);
    }
    MethodExecutor method = super.resolve(context, target, name, argumentTypes);
    if (method == null || !(reads || joins)) {
      return method;
    }
    return reads
        ? (evaluation, value, none) -> read(value, name, method.execute(evaluation, value))
        : (evaluation, joiner, parts) ->
            method.execute(evaluation, joiner, checked(name, joiner, parts));
  }

  private TypedValue read(Object value, String method, TypedValue result) {
    if (Texts.isAbsent(value)) {
      key.metAbsent(1, true);
      return result;
    }
    boolean isAddress =
        method.equals("hashCode")
            ? value instanceof Enum || !ClassLayout.overrides(value.getClass(), "hashCode")
            : method.equals("toString") && isWrittenAsAddress(value);
    return isAddress ? new TypedValue(byContent(value)) : result;
  }

  private @Nullable Object[] checked(String method, Object joiner, @Nullable Object[] arguments) {
    // Pattern and delimiter are no values.
    int first =
        joiner instanceof Class && method.matches("format|join")
            ? (arguments[0] instanceof Locale ? 2 : 1)
            : 0;
    @Nullable Object[] checked = arguments.clone();
    int absent = 0;
    for (int i = first; i < arguments.length; i++) {
      Object value = arguments[i];
      if (value == null || Texts.isAbsent(value)) {
        absent++;
      } else if (!value.getClass().isArray()
          && !method.equals("join")
          && isWrittenAsAddress(value)) {
        checked[i] = byContent(value);
      }
    }
    if (absent > 0) {
      key.metAbsent(absent, true);
    }
    return checked;
  }

  private static boolean isWrittenAsAddress(Object value) {
    return Scalars.text(value) == null
        && ClassLayout.of(value.getClass()).kind() != ClassLayout.Kind.TEXT
        && Texts.holdsAddress(value.toString());
  }

  private String byContent(Object value) {
    key.warn(
        "would hold the address of a "
            + value.getClass().getName()
            + ", which no duplicate shares, so its content counts instead. Write the object itself, or better its id.");
    return Fingerprint.of(value);
  }
}
