package dev.idempotent.spring.internal.key;

import dev.idempotent.spring.CallContext;
import java.security.Principal;
import java.time.Duration;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** A call's context, with what only {@link Callers} needs beyond the public view of it. */
public interface Visitor extends CallContext {

  /** Returns whoever is signed in. */
  @Nullable Principal user();

  Collection<String> headerNames();

  /** Returns how long ago the session began, if there is one. */
  @Nullable Duration sessionAge();

  /** Returns this caller as an earlier request showed it, before it had a session. */
  Visitor beforeSession();
}
