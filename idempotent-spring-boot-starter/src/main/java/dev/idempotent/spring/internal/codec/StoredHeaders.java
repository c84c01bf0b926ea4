package dev.idempotent.spring.internal.codec;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.springframework.util.StringUtils;

/** Decides which headers of a response are stored for a replay. */
public final class StoredHeaders {
  /** Cookies are credentials. The others describe one connection or one transfer. */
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

  private StoredHeaders() {}

  /** Returns a copy of the headers that are stored, in their order. */
  public static Map<String, List<String>> among(Map<String, List<String>> headers) {
    Set<String> left = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    left.addAll(NEVER);
    Map<String, List<String>> stored = new LinkedHashMap<>();
    headers.forEach(
        (name, values) -> {
          stored.put(name, new ArrayList<>(values));
          if (name.equalsIgnoreCase("Connection")) {
            left.addAll(List.of(StringUtils.tokenizeToStringArray(String.join(",", values), ",")));
          }
        });
    stored.keySet().removeIf(left::contains);
    return stored;
  }
}
