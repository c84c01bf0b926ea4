package dev.idempotent.spring;

import org.jspecify.annotations.Nullable;

/**
 * Tells callers apart. A bean of this type replaces the default: the principal, else the {@code
 * Authorization} header, else the session, else the address.
 */
@FunctionalInterface
public interface CallerResolver {

  /**
   * Returns what identifies the caller on every instance and across retries, or null if nothing
   * does. It can appear in keys and logs, so it must not be a credential.
   */
  @Nullable String resolve(CallContext context);
}
