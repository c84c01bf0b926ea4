package dev.idempotent.spring.internal.policy;

import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.IntStream;

/** Compares names as relaxed binding does, and finds the one that a misspelt name may stand for. */
final class Spelling {
  private Spelling() {}

  /** Returns the letters and digits in lower case: all that an environment variable can say. */
  static String relaxed(String name) {
    StringBuilder kept = new StringBuilder();
    name.codePoints()
        .filter(Character::isLetterOrDigit)
        .map(Character::toLowerCase)
        .forEach(kept::appendCodePoint);
    return kept.isEmpty() ? name : kept.toString();
  }

  static Optional<String> nearest(String name, Collection<String> known) {
    return known.stream().sorted().min(Comparator.comparingInt(other -> distance(name, other)));
  }

  /** Returns whether the names differ by no more than a slip of the finger. */
  static boolean isNear(String one, String other) {
    return distance(one, other) <= (relaxed(one).length() < 5 ? 1 : 2);
  }

  /** Returns the Levenshtein distance of the relaxed names. */
  private static int distance(String one, String other) {
    String from = relaxed(one);
    String to = relaxed(other);
    int[] row = IntStream.rangeClosed(0, to.length()).toArray();
    for (int i = 0; i < from.length(); i++) {
      int diagonal = row[0]++;
      for (int j = 1; j < row.length; j++) {
        int replacing = diagonal + (from.charAt(i) == to.charAt(j - 1) ? 0 : 1);
        diagonal = row[j];
        row[j] = Math.min(replacing, Math.min(row[j], row[j - 1]) + 1);
      }
    }
    return row[to.length()];
  }
}
