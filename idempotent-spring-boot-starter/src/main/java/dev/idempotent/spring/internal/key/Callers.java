package dev.idempotent.spring.internal.key;

import dev.idempotent.internal.guard.Hash;
import dev.idempotent.spring.CallContext;
import dev.idempotent.spring.CallerResolver;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** Says who makes a call, for keys that belong to one caller. Credentials appear only as hashes. */
public final class Callers {

  private final @Nullable CallerResolver resolver;

  /** Uses the application's resolver if it has one. */
  Callers(Optional<CallerResolver> resolver) {
    this.resolver = resolver.orElse(null);
  }

  /** Returns the caller, by address if by nothing else. */
  public @Nullable String of(CallContext context) {
    String caller = withoutAddress(context);
    String address = caller == null && resolver == null ? context.address() : null;
    return address != null ? "address=" + address : caller;
  }

  /** Returns the caller as far as it stays the same when a client changes networks. */
  public @Nullable String withoutAddress(CallContext context) {
    if (resolver != null) {
      String caller = resolver.resolve(context);
      return StringUtils.hasText(caller) ? caller : null;
    }
    String principal = context.principal();
    if (principal != null) {
      return "user=" + principal;
    }
    String authorization = context.header("Authorization");
    if (authorization != null && !authorization.isBlank()) {
      return "authorization=" + Hash.of(authorization);
    }
    String session = context.sessionId();
    return session == null ? null : "session=" + Hash.of(session);
  }
}
