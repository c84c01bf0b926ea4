package dev.idempotent.spring.internal.run;

import dev.idempotent.Idempotent;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.boot.convert.DurationStyle;

/** Reads the durations in annotations as Boot reads those in properties. */
public final class Attributes {

  private Attributes() {}

  /** Returns the ttl, or empty if it is left to the configuration. */
  public static Optional<Duration> ttl(long amount, TimeUnit unit) {
    if (amount == Idempotent.CONFIGURED_TTL && unit != TimeUnit.SECONDS) {
      throw new IllegalArgumentException("timeUnit has no effect without ttl; set both or neither");
    }
    // Milliseconds saturate where a Duration would overflow, so the range check can name the limit.
    return amount == Idempotent.CONFIGURED_TTL
        ? Optional.empty()
        : Optional.of(Duration.ofMillis(unit.toMillis(amount)));
  }

  /** Reads {@code 300}, {@code 5m}, {@code PT5M} or a placeholder; empty text is no duration. */
  public static Optional<Duration> duration(String attribute, String text, BeanFactory beans) {
    String resolved =
        beans instanceof ConfigurableBeanFactory resolver
            ? resolver.resolveEmbeddedValue(text)
            : text;
    if (resolved == null || resolved.isBlank()) {
      return Optional.empty();
    }
    try {
      return Optional.of(DurationStyle.detectAndParse(resolved.strip(), ChronoUnit.SECONDS));
    } catch (IllegalArgumentException bad) {
      throw new IllegalArgumentException(
          attribute + " must be a duration such as \"30s\", but is \"" + resolved + "\"", bad);
    }
  }
}
