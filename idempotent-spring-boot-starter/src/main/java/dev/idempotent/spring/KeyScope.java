package dev.idempotent.spring;

import org.jspecify.annotations.Nullable;

/** A bean of this type puts a tenant in front of every key, token and row. */
@FunctionalInterface
public interface KeyScope {

  /** Returns the tenant. Null or blank fails the call with {@code key_missing}. */
  @Nullable String scope(CallContext context);
}
