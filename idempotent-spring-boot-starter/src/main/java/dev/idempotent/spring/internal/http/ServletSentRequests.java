package dev.idempotent.spring.internal.http;

import dev.idempotent.spring.internal.policy.AnnotatedMethod;
import dev.idempotent.spring.internal.policy.Policies;
import dev.idempotent.spring.internal.policy.Policy;
import dev.idempotent.spring.internal.policy.SentRequest;
import dev.idempotent.spring.internal.run.SentRequests;
import jakarta.servlet.http.HttpServletRequest;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.core.MethodClassKey;
import org.springframework.core.MethodParameter;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpInputMessage;
import org.springframework.http.converter.HttpMessageConverter;
import org.springframework.http.converter.HttpMessageNotReadableException;
import org.springframework.http.server.ServletServerHttpRequest;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.mvc.method.annotation.RequestBodyAdviceAdapter;

/**
 * Reads what was sent to a Spring MVC handler that has no {@code Idempotency-Key}. It is no filter,
 * since a wrapper around every request would hide the application's own from other handlers.
 */
@ControllerAdvice
final class ServletSentRequests extends RequestBodyAdviceAdapter implements SentRequests {

  private static final String DIGEST = ServletSentRequests.class.getName();

  private final Map<MethodClassKey, Boolean> hashesBody = new ConcurrentHashMap<>();
  private final UnreadBodies unread = new UnreadBodies();
  private final ObjectProvider<Policies> policies;

  ServletSentRequests(ObjectProvider<Policies> policies) {
    this.policies = policies;
  }

  @Override
  public @Nullable String fingerprint(
      Policy policy, SentRequest wanted, @Nullable Object[] arguments) {
    if (!(RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes current)
        || !SentRequest.isFor(
            policy.method(),
            current.getRequest().getAttribute(HandlerMapping.BEST_MATCHING_HANDLER_ATTRIBUTE))) {
      return null;
    }
    ServletDigestedRequest request = new ServletDigestedRequest(current.getRequest(), () -> true);
    try {
      if (request.isForm()) {
        return request.fields().hash(wanted);
      }
      if (wanted.boundBody()) {
        return request.getAttribute(DIGEST) instanceof BodyDigest body
            ? new RequestFingerprint("").body(body).hash(wanted)
            : null;
      }
      boolean hasBody =
          request.getContentLengthLong() > 0 || request.getHeader("Transfer-Encoding") != null;
      return wanted.handlerReads() && hasBody
          ? readAhead(policy, wanted, arguments)
          : SentRequest.NOTHING;
    } catch (IOException failure) {
      throw new HttpMessageNotReadableException(
          "Could not read the request's body", failure, new ServletServerHttpRequest(request));
    }
  }

  private String readAhead(Policy policy, SentRequest wanted, @Nullable Object[] arguments)
      throws IOException {
    Class<?>[] types = policy.method().method().getParameterTypes();
    for (int i = 0; i < types.length; i++) {
      if (arguments[i] instanceof HttpServletRequest given
          && types[i].isAssignableFrom(ServletDigestedRequest.class)) {
        ServletDigestedRequest request =
            given instanceof ServletDigestedRequest ours
                ? ours
                : new ServletDigestedRequest(given, () -> true);
        arguments[i] = request;
        String hash = request.fingerprint("").hash(wanted);
        return request.isStreamed() ? unread.report(policy) : hash;
      }
    }
    return unread.report(policy);
  }

  @Override
  public boolean supports(
      MethodParameter parameter,
      java.lang.reflect.Type type,
      Class<? extends HttpMessageConverter<?>> converter) {
    Method method = parameter.getMethod();
    Class<?> owner = parameter.getContainingClass();
    return method != null
        && hashesBody.computeIfAbsent(
            new MethodClassKey(method, owner),
            unknown ->
                policies.getObject().of(AnnotatedMethod.of(method, owner)).stream()
                    .map(policy -> policy.sameness().sent())
                    .anyMatch(wanted -> wanted != null && wanted.boundBody()));
  }

  /** With no order this is the last advice, and so sees a body that another has decrypted. */
  @Override
  public HttpInputMessage beforeBodyRead(
      HttpInputMessage message,
      MethodParameter parameter,
      java.lang.reflect.Type type,
      Class<? extends HttpMessageConverter<?>> converter)
      throws IOException {
    BodyDigest digest = new BodyDigest(message.getHeaders().getFirst(HttpHeaders.CONTENT_TYPE));
    byte[] body = message.getBody().readAllBytes();
    digest.write(body);
    RequestContextHolder.currentRequestAttributes()
        .setAttribute(DIGEST, digest, RequestAttributes.SCOPE_REQUEST);
    InputStream again = new ByteArrayInputStream(body);
    return new HttpInputMessage() {
      @Override
      public InputStream getBody() {
        return again;
      }

      @Override
      public HttpHeaders getHeaders() {
        return message.getHeaders();
      }
    };
  }
}
