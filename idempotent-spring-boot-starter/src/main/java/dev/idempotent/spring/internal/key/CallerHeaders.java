package dev.idempotent.spring.internal.key;

import java.util.Locale;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.util.StringUtils;

/**
 * Finds the request headers by which an application may tell its users apart without our knowing.
 * Such a header can also be new on each attempt, so it never makes a call another one. It only
 * decides who gets a result.
 */
final class CallerHeaders {

  private static final Pattern NAMES_SOMEBODY =
      Pattern.compile(
          "(?i)(?!sec-)(.*[-_])?(user|uid|account|customer|member|consumer|tenant|merchant|behalf-of)([-_]?(id|name|no|code))?");

  private static final Pattern NAMES_TENANT = Pattern.compile("(?i)tenant|merchant");

  private static final Pattern CREDENTIAL =
      Pattern.compile(
          "(?i)(?!.*(csrf|xsrf|submit|captcha|idempot|request|form))"
              + ".*(token|jwt|ticket|auth(orization|entication)?|(api|app|access)[-_]?(key|id)|client[-_]?id|session[-_]?id)");

  private static final Pattern CREDENTIAL_COOKIE =
      Pattern.compile("(?i)(?!.*(csrf|xsrf))[^=]*(token|jwt|auth)[^=]*=.*");

  private CallerHeaders() {}

  /**
   * Returns the headers by their names in lower case. Credentials count only for a stranger, and a
   * tenant only where keys do not hold one.
   */
  static SortedMap<String, Object> of(Visitor visitor, boolean stranger, boolean keysHoldTenant) {
    SortedMap<String, Object> found = new TreeMap<>();
    for (String name : visitor.headerNames()) {
      String value = visitor.header(name);
      if (StringUtils.hasText(value)
          && !(keysHoldTenant && NAMES_TENANT.matcher(name).find())
          && (NAMES_SOMEBODY.matcher(name).matches()
              || (stranger && CREDENTIAL.matcher(name).matches()))) {
        found.put(name.toLowerCase(Locale.ROOT), value);
      }
    }
    Set<String> cookies =
        Stream.of(
                StringUtils.tokenizeToStringArray(stranger ? visitor.header("Cookie") : null, ";"))
            .filter(CREDENTIAL_COOKIE.asMatchPredicate())
            .collect(Collectors.toSet());
    if (!cookies.isEmpty()) {
      found.put("cookie", cookies);
    }
    return found;
  }
}
