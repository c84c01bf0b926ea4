package dev.idempotent.spring.internal.key;

import dev.idempotent.internal.guard.FormerKey;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Who makes a call.
 *
 * @param name what keys hold; null if nobody is known. It is never a secret.
 * @param headers a hash of the request headers that may tell apart callers of one name, or empty
 * @param issuer who vouches for the name, where there may be several who do; or empty
 * @param former the first release's name for this caller, or null if that is the same
 */
public record Caller(
    @Nullable String name, String headers, String issuer, @Nullable Former former) {

  Caller(@Nullable String name) {
    this(name, "", "", null);
  }

  /** Returns what a receipt holds: only a caller for whom this is equal gets the result. */
  public String inReceipts() {
    return Objects.toString(name, "") + headers + issuer;
  }

  /**
   * A principal's {@code toString()}.
   *
   * @param secret whether it must stay out of key names
   */
  public record Former(String name, FormerKey.Kind kind, boolean secret) {}
}
