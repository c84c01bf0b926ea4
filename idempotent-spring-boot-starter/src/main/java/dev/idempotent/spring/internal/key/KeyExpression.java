package dev.idempotent.spring.internal.key;

import dev.idempotent.internal.guard.FormerKey;
import dev.idempotent.internal.guard.Hash;
import dev.idempotent.internal.guard.Keys;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.spel.SpelEvaluationException;
import org.springframework.expression.spel.SpelMessage;
import org.springframework.expression.spel.SpelNode;

/**
 * A parsed {@code key}, which a front evaluates for each call. If any value in it is absent, the
 * call gets no key, and not one such as "null" that unrelated calls would share.
 */
record KeyExpression(Expressions method, EvaluationContext shared, KeyText text, SpelNode tree)
    implements Reading.Formula {

  private static final Set<SpelMessage> ABSENT_ON_THE_WAY =
      Set.of(
          SpelMessage.PROPERTY_OR_FIELD_NOT_READABLE_ON_NULL,
          SpelMessage.METHOD_CALL_ON_NULL_OBJECT_NOT_ALLOWED,
          SpelMessage.CANNOT_INDEX_INTO_NULL_VALUE,
          SpelMessage.COLLECTION_INDEX_OUT_OF_BOUNDS,
          SpelMessage.ARRAY_INDEX_OUT_OF_BOUNDS,
          SpelMessage.PROJECTION_NOT_SUPPORTED_ON_TYPE);

  @Override
  public String apply(@Nullable Object[] arguments, Reading reading) {
    ExpressionRoot root = new ExpressionRoot(reading);
    Object value;
    try {
      value = tree.getValue(method.new Evaluation(shared, text, arguments, Join.MARKERS, root));
    } catch (SpelEvaluationException failure) {
      if (ABSENT_ON_THE_WAY.contains(failure.getMessageCode())) {
        throw UnusableKeyException.missing("something on the way to " + text.source + " is null");
      }
      throw failure;
    }
    String key = value instanceof String plain ? plain : textOf(value, reading);
    if (key.isBlank()) {
      throw UnusableKeyException.missing(text.source + " is blank");
    }
    return root.readCredential() ? Hash.of(key) : key;
  }

  private String textOf(@Nullable Object value, Reading reading) {
    if (!(value instanceof List<?> parts) || hasFields(parts, reading)) {
      return text.of(value, reading);
    }
    List<String> texts = parts.stream().map(part -> text.of(part, reading)).toList();
    return texts.stream().allMatch(String::isBlank)
        ? ""
        : texts.stream().map(Keys::part).collect(Collectors.joining(":"));
  }

  /** A list of the application's may be more than its members. */
  private static boolean hasFields(List<?> list, Reading reading) {
    return !ClassLayout.of(list.getClass()).fields().isEmpty()
        && reading.revises(FormerKey.Kind.SHARED);
  }
}
