package dev.idempotent.spring.internal.key;

import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Recognizes the values whose text would make a useless key: the same for all, or for none. */
final class Texts {

  /** What {@code Object.toString()} writes, for a class in a package or an array. */
  private static final Pattern ADDRESS =
      Pattern.compile("(\\.[A-Z][\\w$/]*+;?|\\[[BCDFIJSZ])@[0-9a-f]{1,8}+(?![\\w.-])");

  /** By name, since all of these are optional. */
  private static final Pattern NOTHING =
      Pattern.compile(
          ".*\\.(MissingNode|NullNode|JsonNull|BsonNull|JSONObject\\$Null|Option\\$None|None\\$|base\\.Absent)");

  private static final Set<Object> EMPTY =
      Set.of(Optional.empty(), OptionalInt.empty(), OptionalLong.empty(), OptionalDouble.empty());

  private Texts() {}

  static boolean holdsAddress(String text) {
    return text.indexOf('@') >= 0 && ADDRESS.matcher(text).find();
  }

  /** Returns whether the value is null, or some library's wrapper of nothing. */
  static boolean isAbsent(@Nullable Object value) {
    if (value == null || value instanceof String) {
      return value == null;
    }
    if (value instanceof Optional<?> optional && optional.isPresent()) {
      return isAbsent(optional.get());
    }
    if (value instanceof AtomicReference<?> reference) {
      return reference.get() == null;
    }
    String type = value.getClass().getName();
    if (type.startsWith("java.")) {
      return type.startsWith("java.util.Optional") && EMPTY.contains(value);
    }
    return NOTHING.matcher(type).matches()
        || (type.matches("jakarta\\.json\\.JsonValueImpl|.*\\.JsonNullable")
            && value.toString().matches("null|JsonNullable(\\.undefined|\\[null])"));
  }
}
