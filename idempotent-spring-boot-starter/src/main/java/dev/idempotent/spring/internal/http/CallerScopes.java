package dev.idempotent.spring.internal.http;

import dev.idempotent.spring.CallContext;
import dev.idempotent.spring.internal.key.Callers;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Gives each caller keys of their own, and warns once of callers that cannot be told apart. */
final class CallerScopes {

  private static final Log LOG = LogFactory.getLog(CallerScopes.class);

  private final AtomicBoolean warned = new AtomicBoolean();

  /** Returns the caller, or empty text for the scope that unknown callers share. */
  String of(Callers callers, CallContext context) {
    // Not by address, since a phone's changes between retries.
    String caller = callers.withoutAddress(context);
    if (caller == null && warned.compareAndSet(false, true)) {
      LOG.warn(
          "@IdempotencyKey got a request from a caller that it cannot tell from others. Such callers share their keys, so one who sends another's key and request gets that response. Authenticate them, or define a CallerResolver bean.");
    }
    return caller == null ? "" : caller;
  }
}
