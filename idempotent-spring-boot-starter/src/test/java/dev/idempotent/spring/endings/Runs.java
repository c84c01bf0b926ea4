package dev.idempotent.spring.endings;

import dev.idempotent.spring.testing.Gate;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** Counts the runs of guarded work and holds them up, by an id that each test makes up. */
final class Runs {

  private static final Map<String, Integer> COUNTS = new ConcurrentHashMap<>();
  private static final Map<String, Gate> GATES = new ConcurrentHashMap<>();

  private Runs() {}

  static String newId() {
    return UUID.randomUUID().toString();
  }

  /** Counts a run, and returns its number, from 1. */
  static int next(String id) {
    return COUNTS.merge(id, 1, Integer::sum);
  }

  static int count(String id) {
    return COUNTS.getOrDefault(id, 0);
  }

  static Gate gate(String id) {
    return GATES.computeIfAbsent(id, any -> new Gate());
  }
}
