package dev.idempotent.spring.internal.http;

import dev.idempotent.spring.internal.policy.IdempotentProperties;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletRequestEvent;
import jakarta.servlet.ServletRequestListener;
import jakarta.servlet.http.HttpServletRequest;

/**
 * Ends a claim that has waited for an error page which the server then did not dispatch to. Jetty
 * calls this before its error page, and nothing tells whether one will follow. So there the error
 * is stored without its page, and a replay has the page made anew.
 */
final class RequestEnds implements ServletRequestListener {

  private static final String ATTRIBUTE = RequestEnds.class.getName();

  private final String header;

  RequestEnds(IdempotentProperties properties) {
    this.header = properties.http().header();
  }

  /** Returns whether this request's end will be seen, which under MockMvc it is not. */
  static boolean willTell(ServletRequest request) {
    return request.getAttribute(ATTRIBUTE) != null;
  }

  @Override
  public void requestInitialized(ServletRequestEvent event) {
    if (event.getServletRequest() instanceof HttpServletRequest request
        && request.getHeader(header) != null) {
      request.setAttribute(ATTRIBUTE, true);
    }
  }

  @Override
  public void requestDestroyed(ServletRequestEvent event) {
    ServletExchange exchange = ServletExchange.of(event.getServletRequest());
    if (exchange != null) {
      exchange.noErrorPageCame();
    }
  }
}
