package dev.idempotent.spring.internal.submit;

import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.ModelAndView;

/**
 * Issues tokens on Spring MVC. A handler is told when the store is down, and its client gets 503. A
 * template is not: half its page may be sent already, and no exception handler would be asked.
 */
final class PageTokens {

  private static final String RENDERING = PageTokens.class.getName() + ".rendering";
  private static final String SECRET = PageTokens.class.getName() + ".secret";
  private static final int REQUEST = RequestAttributes.SCOPE_REQUEST;

  private final SignedTokens tokens;

  PageTokens(SignedTokens tokens) {
    this.tokens = tokens;
  }

  String issue() {
    RequestAttributes request = RequestContextHolder.getRequestAttributes();
    return request != null && isRendering(request)
        ? tokens.issue(() -> secretOf(request))
        : tokens.issue();
  }

  /** No interceptor hears of the view of an exception handler, but Spring notes the exception. */
  private static boolean isRendering(RequestAttributes request) {
    return request.getAttribute(RENDERING, REQUEST) != null
        || request.getAttribute(RequestDispatcher.ERROR_EXCEPTION, REQUEST) != null;
  }

  /** A page waits for the store once, however many forms it has. */
  private TokenSecret secretOf(RequestAttributes request) {
    if (request.getAttribute(SECRET, REQUEST) instanceof TokenSecret known) {
      return known;
    }
    TokenSecret secret = tokens.secretOrGuess();
    request.setAttribute(SECRET, secret, REQUEST);
    return secret;
  }

  /** Notes that the handler is through and its view comes next. */
  static final class RenderingWatch implements HandlerInterceptor {

    @Override
    public boolean preHandle(
        HttpServletRequest request, HttpServletResponse response, Object handler) {
      // A view may forward to another handler.
      request.removeAttribute(RENDERING);
      return true;
    }

    @Override
    public void postHandle(
        HttpServletRequest request,
        HttpServletResponse response,
        Object handler,
        @Nullable ModelAndView page) {
      request.setAttribute(RENDERING, true);
    }
  }
}
