package dev.idempotent.spring.internal.http;

import dev.idempotent.spring.internal.policy.IdempotentProperties;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.web.filter.OncePerRequestFilter;

/**
 * Puts a {@link ServletExchange} around each request that has the header. It decides nothing, and
 * records only once the handler turns out to be annotated. With no order it is the last filter, so
 * that a replay passes through all others as the first response did.
 */
final class IdempotencyKeyFilter extends OncePerRequestFilter {

  private final IdempotentProperties.Http settings;
  private final CoveredRequests covered;

  IdempotencyKeyFilter(IdempotentProperties.Http settings, CoveredRequests covered) {
    this.settings = settings;
    this.covered = covered;
  }

  @Override
  protected boolean shouldNotFilter(HttpServletRequest request) {
    return request.getHeader(settings.header()) == null;
  }

  @Override
  protected boolean shouldNotFilterAsyncDispatch() {
    return false;
  }

  @Override
  protected boolean shouldNotFilterErrorDispatch() {
    return false;
  }

  @Override
  protected void doFilterInternal(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws ServletException, IOException {
    // Boot maps a OncePerRequestFilter to every dispatcher type, but it would skip nested ones.
    request.removeAttribute(getAlreadyFilteredAttributeName());
    ServletExchange exchange = ServletExchange.of(request);
    if (exchange == null) {
      new ServletExchange(request, response, settings.maxStoredResponse().toBytes(), covered)
          .start(chain);
      return;
    }
    switch (request.getDispatcherType()) {
      case ASYNC -> exchange.resume(request, response, chain);
      case FORWARD -> exchange.forward(request, response, chain);
      case ERROR -> exchange.showError(request, response, chain);
      default -> chain.doFilter(request, response);
    }
  }
}
