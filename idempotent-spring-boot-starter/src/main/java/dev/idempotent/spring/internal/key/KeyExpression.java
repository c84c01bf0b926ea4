package dev.idempotent.spring.internal.key;

import dev.idempotent.internal.guard.Hash;
import dev.idempotent.internal.guard.Keys;
import dev.idempotent.spring.CallContext;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.expression.spel.SpelEvaluationException;
import org.springframework.expression.spel.SpelMessage;
import org.springframework.expression.spel.SpelNode;

/**
 * A parsed {@code key}, which a front evaluates for each call. If any value in it is absent, the
 * call gets no key, and not one such as "null" that unrelated calls would share.
 */
record KeyExpression(Expressions method, String source, SpelNode tree, Callers callers)
    implements BiFunction<@Nullable Object[], CallContext, String> {

  private static final Set<SpelMessage> ABSENT_ON_THE_WAY =
      Set.of(
          SpelMessage.PROPERTY_OR_FIELD_NOT_READABLE_ON_NULL,
          SpelMessage.METHOD_CALL_ON_NULL_OBJECT_NOT_ALLOWED,
          SpelMessage.CANNOT_INDEX_INTO_NULL_VALUE,
          SpelMessage.COLLECTION_INDEX_OUT_OF_BOUNDS,
          SpelMessage.ARRAY_INDEX_OUT_OF_BOUNDS,
          SpelMessage.PROJECTION_NOT_SUPPORTED_ON_TYPE);

  @Override
  public String apply(@Nullable Object[] arguments, CallContext context) {
    ExpressionRoot root = new ExpressionRoot(context, callers);
    Object value;
    try {
      value = tree.getValue(method.new Evaluation(source, arguments, Join.MARKERS, root));
    } catch (SpelEvaluationException failure) {
      if (ABSENT_ON_THE_WAY.contains(failure.getMessageCode())) {
        throw UnusableKeyException.missing("something on the way to " + source + " is null");
      }
      throw failure;
    }
    String key = value instanceof List<?> parts ? joined(parts) : text(value, source);
    if (key.isBlank()) {
      throw UnusableKeyException.missing(source + " is blank");
    }
    return root.readCredential() ? Hash.of(key) : key;
  }

  private String joined(List<?> parts) {
    List<String> texts = parts.stream().map(part -> text(part, source)).toList();
    return texts.stream().allMatch(String::isBlank)
        ? ""
        : texts.stream().map(Keys::part).collect(Collectors.joining(":"));
  }

  /** Returns a scalar as it reads, and any other object as the hash of its content. */
  static String text(@Nullable Object value, String source) {
    Object present = value instanceof Optional<?> optional ? optional.orElse(null) : value;
    if (present == null) {
      throw UnusableKeyException.missing("null in " + source);
    }
    String text = present instanceof String plain ? plain : Scalars.text(present);
    if (text == null && ClassLayout.of(present.getClass()).kind() == ClassLayout.Kind.SKIPPED) {
      throw new IllegalStateException(
          source + " gives a " + present.getClass().getName() + ", which identifies nothing");
    }
    return text != null ? text : Fingerprint.of(present);
  }
}
