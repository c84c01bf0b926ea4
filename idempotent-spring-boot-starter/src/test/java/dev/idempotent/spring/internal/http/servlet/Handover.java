package dev.idempotent.spring.internal.http.servlet;

import dev.idempotent.spring.testing.Gate;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.web.filter.OncePerRequestFilter;

/** Puts in order what a request's thread and its asynchronous work would otherwise race for. */
@Order(Ordered.HIGHEST_PRECEDENCE)
class Handover extends OncePerRequestFilter {
  private static final String ATTRIBUTE = Handover.class.getName();

  /** Ends when the request's thread has left the filters. */
  static CompletableFuture<?> of(HttpServletRequest request) {
    return (CompletableFuture<?>) request.getAttribute(ATTRIBUTE);
  }

  @Override
  protected void doFilterInternal(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    CompletableFuture<Void> handedOver = new CompletableFuture<>();
    request.setAttribute(ATTRIBUTE, handedOver);
    Gate gate = Till.GATES.get(String.valueOf(request.getHeader("Idempotency-Key")));
    try {
      chain.doFilter(request, response);
    } finally {
      handedOver.complete(null);
    }
    // Work that a time-out finds unstarted has another ending.
    if (gate != null && request.isAsyncStarted() && request.getParameter("hurry") != null) {
      gate.awaitArrival();
      request.getAsyncContext().setTimeout(1);
    }
  }
}
