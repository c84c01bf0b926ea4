package dev.idempotent.spring.internal.observability;

import dev.idempotent.spring.internal.policy.IdempotentProperties;
import java.util.List;
import java.util.regex.Pattern;
import org.springframework.boot.actuate.endpoint.SanitizableData;
import org.springframework.boot.actuate.endpoint.SanitizingFunction;

/**
 * Hides encryption keys from the endpoints {@code env} and {@code configprops}, even where they
 * show values.
 */
final class KeySanitizer implements SanitizingFunction {
  private static final Pattern NAME = Pattern.compile("(?i)idempotent[._]encryption[._]keys");

  private final List<String> keys;

  KeySanitizer(IdempotentProperties properties) {
    this.keys =
        properties.encryption().keys().values().stream()
            .map(String::strip)
            .filter(key -> !key.isEmpty())
            .toList();
  }

  /** By value too, for the variable behind a placeholder. */
  @Override
  public SanitizableData apply(SanitizableData data) {
    return NAME.matcher(data.getKey()).lookingAt()
            || (data.getValue() instanceof String text && keys.stream().anyMatch(text::contains))
        ? data.withSanitizedValue()
        : data;
  }
}
