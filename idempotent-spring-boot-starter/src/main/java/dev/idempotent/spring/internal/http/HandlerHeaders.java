package dev.idempotent.spring.internal.http;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.springframework.util.LinkedCaseInsensitiveMap;
import org.springframework.util.StringUtils;

/**
 * Picks the response headers that are replayed: those that changed since the handler started. What
 * filters had set by then, such as CORS headers or a request id, they set afresh for a retry.
 */
public final class HandlerHeaders {

  private static final List<String> NEVER =
      List.of(
          "Set-Cookie",
          "Set-Cookie2",
          "Connection",
          "Keep-Alive",
          "Proxy-Authenticate",
          "Proxy-Authentication-Info",
          "Proxy-Connection",
          "TE",
          "Trailer",
          "Transfer-Encoding",
          "Upgrade",
          "Content-Length",
          "Date");

  private final Map<String, List<String>> before = new LinkedCaseInsensitiveMap<>();

  /** Notes the headers as they are before the handler starts. */
  public HandlerHeaders(Map<String, List<String>> headers) {
    headers.forEach((name, values) -> before.put(name, new ArrayList<>(values)));
  }

  /**
   * Returns the handler's among the headers as they are now, without cookies or hop-by-hop ones.
   */
  public Map<String, List<String>> among(Map<String, List<String>> headers) {
    Set<String> left = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    left.addAll(NEVER);
    headers.forEach(
        (name, values) -> {
          if (name.equalsIgnoreCase("Connection")) {
            left.addAll(List.of(StringUtils.tokenizeToStringArray(String.join(",", values), ",")));
          }
        });
    Map<String, List<String>> own = new LinkedHashMap<>();
    headers.forEach(
        (name, values) -> {
          if (!left.contains(name) && !values.equals(before.get(name))) {
            own.put(name, new ArrayList<>(values));
          }
        });
    return own;
  }
}
