package dev.idempotent.spring.internal.key;

import dev.idempotent.internal.guard.ErrorCode;
import dev.idempotent.internal.guard.Keys;
import dev.idempotent.internal.guard.Wording;
import dev.idempotent.spring.CallContext;
import dev.idempotent.spring.KeyScope;
import org.jspecify.annotations.Nullable;

/** Puts prefix, tenant and namespace in front of a key. */
public final class StoreKeys {

  private final String prefix;
  private final @Nullable KeyScope scope;

  /** Without a scope, keys have no tenant. */
  public StoreKeys(String prefix, @Nullable KeyScope scope) {
    this.prefix = prefix;
    this.scope = scope;
  }

  /** Returns the whole key. The namespace is one {@link Keys#part}. */
  public String of(CallContext context, Wording wording, String namespace, String key) {
    return start(context, wording) + namespace + ":" + Keys.bounded(present(key, wording));
  }

  /** Returns the whole key for a plain key, or for an operation's written as {@code name:key}. */
  public String of(CallContext context, Wording wording, String key) {
    int colon = present(key, wording).indexOf(':');
    return colon < 0
        ? start(context, wording) + Keys.bounded(key)
        : start(context, wording)
            + Keys.bounded(key.substring(0, colon))
            + ":"
            + Keys.bounded(key.substring(colon + 1));
  }

  private String start(CallContext context, Wording wording) {
    if (scope == null) {
      return prefix;
    }
    String tenant = scope.scope(context);
    if (tenant == null || tenant.isBlank()) {
      throw wording.errorAbout(ErrorCode.KEY_MISSING, "the KeyScope bean gave no tenant");
    }
    return prefix + Keys.bounded(Keys.part(tenant)) + ":";
  }

  private static String present(@Nullable String key, Wording wording) {
    if (key == null || key.isBlank()) {
      throw wording.errorAbout(ErrorCode.KEY_MISSING, "the key is blank");
    }
    return key;
  }
}
