package dev.idempotent.spring.internal.http.problem;

import dev.idempotent.spring.CallContext;
import dev.idempotent.spring.internal.key.RequestLines;
import dev.idempotent.spring.internal.run.ThreadContext;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpSession;
import java.security.Principal;
import org.jspecify.annotations.Nullable;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

/** A call made while a servlet request is handled. */
public final class ServletCallContext extends ThreadContext {

  private final HttpServletRequest request;

  public ServletCallContext(HttpServletRequest request) {
    this.request = request;
  }

  /** Returns the context of this thread's request, or of the thread alone. */
  public static CallContext current() {
    return RequestContextHolder.getRequestAttributes()
            instanceof ServletRequestAttributes attributes
        ? new ServletCallContext(attributes.getRequest())
        : new ThreadContext();
  }

  @Override
  public @Nullable String principal() {
    Principal principal = request.getUserPrincipal();
    return principal != null ? principal.getName() : super.principal();
  }

  @Override
  public @Nullable String header(String name) {
    return request.getHeader(name);
  }

  @Override
  public @Nullable Object attribute(String name) {
    return request.getAttribute(name);
  }

  @Override
  public @Nullable String sessionId() {
    HttpSession session = request.getSession(false);
    // A session that this very request started is another one for its duplicate.
    return session == null || session.isNew() ? null : session.getId();
  }

  @Override
  public @Nullable String address() {
    return request.getRemoteAddr();
  }

  @Override
  public String requestLine() {
    return RequestLines.of(request.getMethod(), request.getRequestURI(), request.getQueryString());
  }
}
