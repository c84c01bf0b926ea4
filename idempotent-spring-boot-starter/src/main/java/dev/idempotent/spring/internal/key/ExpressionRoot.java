package dev.idempotent.spring.internal.key;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** What an expression can use without a {@code #}. One is made for each evaluation. */
final class ExpressionRoot {

  private static final Pattern CREDENTIAL =
      Pattern.compile(
          "auth|cookie|token|secret|password|session|signature|api.?key|access.?key",
          Pattern.CASE_INSENSITIVE);

  final Reading reading;
  private boolean readCredential;

  ExpressionRoot(Reading reading) {
    this.reading = reading;
  }

  /** Returns who calls. */
  public @Nullable String getCaller() {
    return reading.caller();
  }

  /** Returns a request header; a blank one counts as absent. */
  public @Nullable String header(String name) {
    readCredential |= CREDENTIAL.matcher(name).find();
    String value = reading.context().header(name);
    return StringUtils.hasText(value) ? value : null;
  }

  /** Returns whether the key may hold a secret, and so must be stored as a hash. */
  boolean readCredential() {
    return readCredential;
  }
}
