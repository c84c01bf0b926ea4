package dev.idempotent.spring;

import org.jspecify.annotations.Nullable;

/**
 * Tells callers apart. A bean of this type replaces the default: the principal, else the {@code
 * Authorization} header, else the session, else the address.
 *
 * <p>It wins over {@code idempotent.caller}. It may run on another thread, so read the context and
 * no {@code ThreadLocal}.
 *
 * <h2>The default</h2>
 *
 * <p>The {@code Authorization} header and the session's id are hashed. On WebFlux the principal
 * comes from the reactive security context or the exchange. Outside a request, the caller is Spring
 * Security's principal, or null. These cases get one warning, where they may be a mistake:
 *
 * <ul>
 *   <li>A principal without a name of its own counts by a hash of its id or user name, its other
 *       ids, and its tenant or realm. Without an id or user name, all its fields but times count.
 *   <li>A header such as {@code X-User-Id} or {@code X-Tenant-Id} does not make keys differ, since
 *       it may be new on a retry. But a result goes only to a caller with the same value, and
 *       others get 409. The same holds for a token's issuer and, without a principal, for {@code
 *       X-Token}, {@code X-Api-Key} or a token cookie.
 *   <li>Under {@code REPLAY}, callers who are known only by one address share their results. One
 *       whose address has changed is another caller.
 * </ul>
 *
 * <p>In a session's first minute, a call is also looked up as it would have been before the
 * session, since a new visitor's second click carries the cookie.
 */
@FunctionalInterface
public interface CallerResolver {

  /**
   * Returns what identifies the caller on every instance and across retries, or null if nothing
   * does. It can appear in keys and logs, so it must not be a credential.
   */
  @Nullable String resolve(CallContext context);
}
