package dev.idempotent.spring.internal.key;

import dev.idempotent.spring.KeyScope;
import java.util.Locale;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.springframework.util.ConcurrentLruCache;
import org.springframework.util.StringUtils;

/**
 * Finds the request headers by which an application may tell its users apart without our knowing.
 * Such a header can also be new on each attempt, so it never makes a call another one. It only
 * decides who gets a result.
 *
 * @param keysHoldTenant whether a {@link KeyScope} tells tenants apart already
 */
record CallerHeaders(boolean keysHoldTenant) {

  private static final Pattern NAMES_SOMEBODY =
      Pattern.compile(
          "(?i)(?!sec-)(.*[-_])?(user(info)?|uid|email|principal|account|customer|member|consumer|behalf-of)([-_]?(id|name|no|code))?");

  private static final Pattern NAMES_TENANT =
      Pattern.compile("(?i)(.*[-_])?(tenant|merchant)([-_]?(id|name|no|code))?");

  private static final Pattern CREDENTIAL =
      Pattern.compile(
          "(?i)(?!(.*[-_])?(csrf|xsrf|submit|captcha|idempot|request|form))"
              + ".*(token|jwt|ticket|auth(orization|entication)?|(api|app|access|subscription)[-_]?(key|id)|client[-_]?id|session[-_]?id)");

  private static final Pattern CREDENTIAL_COOKIE =
      Pattern.compile("(?i)(?!.*(csrf|xsrf))[^=]*(token|jwt|auth)[^=]*=.*");

  /** Matching each header of each request anew would cost as much as the rest of a call. */
  private static final ConcurrentLruCache<String, Meaning> MEANINGS =
      new ConcurrentLruCache<>(256, CallerHeaders::meaningOf);

  private enum Meaning {
    NONE,
    SOMEBODY,
    TENANT,
    CREDENTIAL
  }

  /** A shorter name may stand in a header by chance. */
  private static final int SHORTEST_CREDENTIAL = 16;

  /**
   * Returns the headers, by their names in lower case, that say more than the caller's name does.
   */
  SortedMap<String, Object> of(Visitor visitor) {
    String principal = visitor.principal();
    SortedMap<String, Object> found = new TreeMap<>();
    for (String name : visitor.headerNames()) {
      boolean tells =
          switch (MEANINGS.get(name)) {
            case NONE -> false;
            case SOMEBODY -> true;
            case TENANT -> !keysHoldTenant;
            case CREDENTIAL -> principal == null && !name.equalsIgnoreCase("Authorization");
          };
      String value = tells ? visitor.header(name) : null;
      if (StringUtils.hasText(value)
          && !value.equals(principal)
          && !value.equals(visitor.sessionId())) {
        found.put(name.toLowerCase(Locale.ROOT), value);
      }
    }
    for (String cookie :
        StringUtils.tokenizeToStringArray(
            principal == null ? visitor.header("Cookie") : null, ";")) {
      if (CREDENTIAL_COOKIE.matcher(cookie).matches()) {
        found.put("cookie " + cookie.substring(0, cookie.indexOf('=')), cookie);
      }
    }
    return found;
  }

  /** Returns whether the principal's name is the very key or token that the request came with. */
  static boolean isCredential(String name, Visitor visitor) {
    return name.length() >= SHORTEST_CREDENTIAL
        && visitor.headerNames().stream()
            .anyMatch(
                header ->
                    Objects.toString(visitor.header(header), "").endsWith(name)
                        && MEANINGS.get(header) == Meaning.CREDENTIAL);
  }

  private static Meaning meaningOf(String name) {
    if (NAMES_SOMEBODY.matcher(name).matches()) {
      return Meaning.SOMEBODY;
    }
    if (NAMES_TENANT.matcher(name).matches()) {
      return Meaning.TENANT;
    }
    return CREDENTIAL.matcher(name).matches() ? Meaning.CREDENTIAL : Meaning.NONE;
  }
}
