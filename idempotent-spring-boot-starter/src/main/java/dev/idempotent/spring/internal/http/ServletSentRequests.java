package dev.idempotent.spring.internal.http;

import dev.idempotent.spring.internal.policy.AnnotatedMethod;
import dev.idempotent.spring.internal.policy.Policies;
import dev.idempotent.spring.internal.policy.Policy;
import dev.idempotent.spring.internal.policy.SentRequest;
import dev.idempotent.spring.internal.run.SentRequests;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.core.MethodClassKey;
import org.springframework.core.MethodParameter;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpInputMessage;
import org.springframework.http.converter.HttpMessageConverter;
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

  private static final Pattern FRAMEWORKS =
      Pattern.compile(
          "(org\\.(apache|eclipse|springframework\\.(mock|security|session))|io\\.undertow|dev\\.idempotent\\.spring\\.internal)\\..*");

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
      // Parsing a form that Spring has not parsed would use up its bytes.
      if (request.isMultipart()
          || (request.isForm() && wanted.fields() != SentRequest.Fields.NONE)) {
        return request.fields().hash(wanted);
      }
      if (wanted.body() == SentRequest.Body.BOUND) {
        return request.getAttribute(DIGEST) instanceof BoundBody body
            ? new RequestFingerprint("").body(body.whole()).hash(wanted)
            : null;
      }
      if (!SentRequest.hasBody(request.getContentLengthLong(), request::getHeader)
          || wanted.body() == SentRequest.Body.SHOWN) {
        return SentRequest.NOTHING;
      }
      // Somebody's argument resolver may have read it, so the arguments count as they are.
      if (!wanted.handlerReads() || wanted.fields() == SentRequest.Fields.BOUND) {
        return null;
      }
      return request.isForm()
          ? unread.report(policy)
          : readAhead(policy, wanted, arguments, current);
    } catch (IOException failure) {
      throw request.unreadable(failure);
    }
  }

  private String readAhead(
      Policy policy,
      SentRequest wanted,
      @Nullable Object[] arguments,
      ServletRequestAttributes current)
      throws IOException {
    Class<?>[] types = policy.method().method().getParameterTypes();
    for (int i = 0; i < types.length; i++) {
      // The handler may cast the request to a wrapper of the application's.
      if (arguments[i] instanceof HttpServletRequest given
          && types[i].isAssignableFrom(ServletDigestedRequest.class)
          && FRAMEWORKS.matcher(given.getClass().getName()).matches()) {
        ServletDigestedRequest request =
            given instanceof ServletDigestedRequest ours
                ? ours
                : new ServletDigestedRequest(given, () -> true);
        String hash;
        try {
          hash = request.fingerprint("").hash(wanted);
        } catch (IllegalStateException readerIsInUse) {
          break;
        }
        arguments[i] = request;
        expose(request, current);
        return request.isStreamed() ? unread.report(policy) : hash;
      }
    }
    return unread.report(policy);
  }

  /** Code that asks Spring for the request must find its body too. The servlet undoes this. */
  private static void expose(HttpServletRequest request, ServletRequestAttributes current) {
    RequestContextHolder.setRequestAttributes(
        new ServletRequestAttributes(request, current.getResponse()) {
          @Override
          public void registerDestructionCallback(String name, Runnable callback, int scope) {
            current.registerDestructionCallback(name, callback, scope);
          }
        });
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
                    .anyMatch(wanted -> wanted != null && wanted.body() == SentRequest.Body.BOUND));
  }

  /** With no order this is the last advice, and so sees a body that another has decrypted. */
  @Override
  public HttpInputMessage beforeBodyRead(
      HttpInputMessage message,
      MethodParameter parameter,
      java.lang.reflect.Type type,
      Class<? extends HttpMessageConverter<?>> converter)
      throws IOException {
    HttpHeaders headers = message.getHeaders();
    BodyDigest digest =
        new BodyDigest(headers.getFirst(HttpHeaders.CONTENT_TYPE), headers.getContentLength());
    BoundBody body = new BoundBody(message.getBody(), digest);
    RequestContextHolder.currentRequestAttributes()
        .setAttribute(DIGEST, body, RequestAttributes.SCOPE_REQUEST);
    return new HttpInputMessage() {
      @Override
      public InputStream getBody() {
        return body;
      }

      @Override
      public HttpHeaders getHeaders() {
        return headers;
      }
    };
  }

  /** Is hashed as the converter reads it. Closing it does nothing, since its end is needed. */
  private static final class BoundBody extends InputStream {

    private final InputStream source;
    private final BodyDigest digest;

    BoundBody(InputStream source, BodyDigest digest) {
      this.source = source;
      this.digest = digest;
    }

    @Override
    public int read() throws IOException {
      int next = source.read();
      if (next >= 0) {
        digest.write(next);
      }
      return next;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
      int count = source.read(target, offset, length);
      digest.write(target, offset, Math.max(count, 0));
      return count;
    }

    @Override
    public int available() throws IOException {
      return source.available();
    }

    /** A converter may stop before the end. */
    BodyDigest whole() throws IOException {
      source.transferTo(digest);
      return digest;
    }
  }
}
