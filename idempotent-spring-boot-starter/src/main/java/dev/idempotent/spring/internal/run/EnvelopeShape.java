package dev.idempotent.spring.internal.run;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/** Guesses by names whether a result can stand for a failure, as {@code Result<T>} can. */
final class EnvelopeShape {

  private static final Pattern VERDICT =
      Pattern.compile("(?i)(err|error|ret|result|status)?_?code|status|success|ok");
  private static final Pattern MESSAGE =
      Pattern.compile("(?i)(err|error|ret|result)?_?(msg|message)");
  private static final Pattern PAYLOAD = Pattern.compile("data|result");
  private static final Pattern NAME = Pattern.compile("R|.*Result");
  private static final Pattern SUCCEEDS = Pattern.compile("ok|success|succeed");
  private static final Pattern FAILS = Pattern.compile("fail|failed|failure|error");

  /** A larger map is data, and not worth searching on every call. */
  private static final int MAX_MEMBERS = 8;

  private static final ClassValue<Boolean> TYPES =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          try {
            // Vavr's Try has such factories, and ReturnedFailures knows it.
            return !type.getName().startsWith("io.vavr.")
                && (hasFactories(type) || hasFields(type));
          } catch (LinkageError | IllegalStateException namesAnAbsentClass) {
            return false;
          }
        }
      };

  private EnvelopeShape() {}

  static boolean fitsType(Class<?> type) {
    return TYPES.get(type);
  }

  static boolean fitsValue(@Nullable Object value) {
    return value != null
        && (fitsType(value.getClass())
            || (value instanceof AbstractMap<?, ?> map
                && map.size() <= MAX_MEMBERS
                && has(map.keySet(), VERDICT)
                && has(map.keySet(), MESSAGE)));
  }

  /** RuoYi's {@code AjaxResult} is a map, so only its factories give it away. */
  private static boolean hasFactories(Class<?> type) {
    List<String> names =
        Stream.of(type.getDeclaredMethods())
            .filter(method -> Modifier.isStatic(method.getModifiers()))
            .filter(method -> method.getReturnType() == type)
            .map(Method::getName)
            .toList();
    return has(names, SUCCEEDS) && has(names, FAILS);
  }

  /** A code and a message are not enough: a coupon has both. */
  private static boolean hasFields(Class<?> type) {
    List<String> names = new ArrayList<>();
    ReflectionUtils.doWithFields(type, field -> names.add(field.getName()));
    return has(names, VERDICT)
        && has(names, MESSAGE)
        && (has(names, PAYLOAD) || NAME.matcher(type.getSimpleName()).matches());
  }

  private static boolean has(Collection<?> names, Pattern wanted) {
    return names.stream()
        .anyMatch(name -> name instanceof String text && wanted.matcher(text).matches());
  }
}
