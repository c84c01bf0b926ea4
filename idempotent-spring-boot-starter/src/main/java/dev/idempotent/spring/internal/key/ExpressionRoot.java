package dev.idempotent.spring.internal.key;

import dev.idempotent.spring.CallContext;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** What an expression can use without a {@code #}. One is made for each evaluation. */
final class ExpressionRoot {

  private static final Pattern CREDENTIAL =
      Pattern.compile(
          "auth|cookie|token|secret|password|session|signature|api.?key|access.?key",
          Pattern.CASE_INSENSITIVE);

  private final CallContext context;
  private final Callers callers;
  private boolean readCredential;

  ExpressionRoot(CallContext context, Callers callers) {
    this.context = context;
    this.callers = callers;
  }

  /** Returns who calls. */
  public @Nullable String getCaller() {
    return callers.of(context);
  }

  /** Returns a request header; a blank one counts as absent. */
  public @Nullable String header(String name) {
    readCredential |= CREDENTIAL.matcher(name).find();
    String value = context.header(name);
    return StringUtils.hasText(value) ? value : null;
  }

  /** Returns whether the key may hold a secret, and so must be stored as a hash. */
  boolean readCredential() {
    return readCredential;
  }
}
