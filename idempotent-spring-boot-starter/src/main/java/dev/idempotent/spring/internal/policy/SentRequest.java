package dev.idempotent.spring.internal.policy;

import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.web.method.HandlerMethod;

/**
 * Says that a handler's arguments do not show what its client sent, so that the request itself must
 * be read. The web stack does that, and leaves the fingerprint in the call's context.
 *
 * @param leftOut the fields, parts and query parameters that are marked as not counting
 */
public record SentRequest(Set<String> leftOut, Fields fields, Body body) {

  /** The name of the call's attribute that holds the fingerprint. */
  public static final String ATTRIBUTE = SentRequest.class.getName();

  /** Stands for a request of which the arguments show everything. */
  public static final String NOTHING = "";

  /** What the handler's arguments hold of a form. */
  public enum Fields {
    NONE,
    /** The fields that matter. */
    SHOWN,
    /** They are bound to an object that holds more, so the fields themselves count. */
    BOUND
  }

  /** What the handler's arguments hold of another body. */
  public enum Body {
    NONE,
    SHOWN,
    /** It is bound to an object that holds more, so it counts as it was sent. */
    BOUND,
    /** Nothing, but the handler takes the request and may read the body itself. */
    READ_BY_HANDLER
  }

  public boolean handlerReads() {
    return body == Body.READ_BY_HANDLER;
  }

  /** Returns whether the request was mapped to this method, and not to one that calls it. */
  public static boolean isFor(AnnotatedMethod method, @Nullable Object handler) {
    return handler instanceof HandlerMethod mapped
        && AnnotatedMethod.of(mapped.getMethod(), mapped.getBeanType()).equals(method);
  }

  /** HTTP/2 may send a body of unknown length without saying so, but hardly without a type. */
  public static boolean hasBody(long length, Function<String, @Nullable String> header) {
    return length > 0
        || header.apply("Transfer-Encoding") != null
        || (length < 0 && header.apply("Content-Type") != null);
  }

  /** Tokens differ between two copies of one page. */
  public boolean counts(String field) {
    return !leftOut.contains(field) && !field.equals("_csrf") && !field.equals("_submitToken");
  }

  /** Returns a request's line without the query parameters that are left out. */
  public static String without(Set<String> leftOut, String line) {
    int query = leftOut.isEmpty() ? -1 : line.indexOf('?');
    return query < 0
        ? line
        : Stream.of(line.substring(query + 1).split("&"))
            .filter(parameter -> !leftOut.contains(parameter.split("=", 2)[0]))
            .collect(Collectors.joining("&", line.substring(0, query + 1), ""))
            .replaceFirst("\\?$", "");
  }
}
