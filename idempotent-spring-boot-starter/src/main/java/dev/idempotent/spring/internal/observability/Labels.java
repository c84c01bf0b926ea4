package dev.idempotent.spring.internal.observability;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The values of the tags {@code operation} and {@code outcome}, of which there are few. */
final class Labels {

  static final String OPERATION = "operation";
  static final String OUTCOME = "outcome";

  private static final int MAX_OPERATIONS = 1000;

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
}
