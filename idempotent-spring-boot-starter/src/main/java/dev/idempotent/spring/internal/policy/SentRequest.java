package dev.idempotent.spring.internal.policy;

import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.web.method.HandlerMethod;

/**
 * Says that a handler's arguments do not show what its client sent, so that the request itself must
 * be read. The web stack does that, and leaves the fingerprint in the call's context.
 *
 * @param leftOut the fields and parts that are marked as not counting
 * @param boundBody whether the body has been read for an argument, and counts as it was sent
 * @param handlerReads whether the handler takes the request, and may read its body itself
 */
public record SentRequest(Set<String> leftOut, boolean boundBody, boolean handlerReads) {

  /** The name of the call's attribute that holds the fingerprint. */
  public static final String ATTRIBUTE = SentRequest.class.getName();

  /** Stands for a request without a body. */
  public static final String NOTHING = "";

  /** Returns whether the request was mapped to this method, and not to one that calls it. */
  public static boolean isFor(AnnotatedMethod method, @Nullable Object handler) {
    return handler instanceof HandlerMethod mapped
        && AnnotatedMethod.of(mapped.getMethod(), mapped.getBeanType()).equals(method);
  }

  /** Tokens differ between two copies of one page. */
  public boolean counts(String field) {
    return !leftOut.contains(field) && !field.equals("_csrf") && !field.equals("_submitToken");
  }
}
