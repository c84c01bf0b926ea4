package dev.idempotent.servers;

import java.util.Locale;
import java.util.Optional;

/** Settings of a test run: the system property {@code a.b}, else the variable {@code A_B}. */
final class Settings {
  private Settings() {}

  static Optional<String> get(String name) {
    String variable = name.toUpperCase(Locale.ROOT).replace('.', '_');
    return Optional.ofNullable(System.getProperty(name, System.getenv(variable)))
        .filter(value -> !value.isBlank());
  }
}
