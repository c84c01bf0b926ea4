package dev.idempotent.spring;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Where a call comes from. Each part is null where there is none, as in a scheduled job.
 *
 * <p>It describes the request at the time of the call, also under {@code @Async} and after the
 * request has ended.
 */
public interface CallContext {

  /** Returns the authenticated principal's name. */
  default @Nullable String principal() {
    return null;
  }

  /** Returns the first value of a request header, whatever the case of its name. */
  default @Nullable String header(String name) {
    return null;
  }

  /** Returns a request attribute or, on WebFlux, an exchange attribute or Reactor context value. */
  default @Nullable Object attribute(String name) {
    return null;
  }

  /** Returns the id of the session, without starting one. */
  default @Nullable String sessionId() {
    return null;
  }

  /** Returns the client's network address. */
  default @Nullable String address() {
    return null;
  }

  /** Returns the request's method, path and query, as in {@code POST /orders?a=1&b=2}. */
  default @Nullable String requestLine() {
    return null;
  }

  /** Returns the language for messages. */
  Locale locale();
}
