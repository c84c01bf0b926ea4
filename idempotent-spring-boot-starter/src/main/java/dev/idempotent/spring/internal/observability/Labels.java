package dev.idempotent.spring.internal.observability;

import dev.idempotent.internal.guard.Outcome;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The values of the tags {@code operation} and {@code outcome}, of which there are few. */
final class Labels {

  static final String OPERATION = "operation";
  static final String OUTCOME = "outcome";

  private static final int MAX_OPERATIONS = 1000;
  private static final Map<Outcome, String> OUTCOMES = new EnumMap<>(Outcome.class);

  static {
    for (Outcome outcome : Outcome.values()) {
      OUTCOMES.put(outcome, lowerCase(outcome));
    }
  }

  private final Set<String> operations = ConcurrentHashMap.newKeySet();

  /** Bounded, since a program may make up names for {@code Idempotency.operation} as it goes. */
  String operation(String name) {
    if (!operations.contains(name)) {
      if (operations.size() >= MAX_OPERATIONS) {
        return "other";
      }
      operations.add(name);
    }
    return name;
  }

  static String outcome(Outcome outcome) {
    return Objects.requireNonNull(OUTCOMES.get(outcome));
  }

  static String lowerCase(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }
}
