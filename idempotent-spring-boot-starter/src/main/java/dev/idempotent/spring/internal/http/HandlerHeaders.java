package dev.idempotent.spring.internal.http;

import dev.idempotent.spring.internal.codec.StoredHeaders;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.springframework.util.LinkedCaseInsensitiveMap;

/**
 * Picks the response headers that are replayed: those that changed since the handler started. What
 * filters had set by then, such as CORS headers or a request id, they set afresh for a retry.
 */
final class HandlerHeaders {

  private final Map<String, List<String>> before = new LinkedCaseInsensitiveMap<>();

  /** Notes the headers as they are before the handler starts. */
  HandlerHeaders(Map<String, List<String>> headers) {
    headers.forEach((name, values) -> before.put(name, new ArrayList<>(values)));
  }

  /**
   * Returns the handler's among the headers as they are now, without cookies or hop-by-hop ones.
   */
  Map<String, List<String>> among(Map<String, List<String>> headers) {
    Map<String, List<String>> own = StoredHeaders.among(headers);
    own.entrySet().removeIf(header -> header.getValue().equals(before.get(header.getKey())));
    return own;
  }
}
