package dev.idempotent.spring.endings;

import static dev.idempotent.spring.endings.Submission.FIRST;
import static org.assertj.core.api.Assertions.assertThat;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.util.concurrent.CompletableFuture;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpStatus;
import org.springframework.util.function.ThrowingConsumer;
import org.springframework.web.filter.OncePerRequestFilter;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;

/** Calls a handler over HTTP. The filters below stand in for the handler's caller. */
final class HttpCaller implements Caller {

  private final Work work;
  private final Submission request;

  HttpCaller(Work work, ConfigurableApplicationContext app) {
    this.work = work;
    this.request = new Submission(app, work.cell.front(), "/" + work.cell.method(), work.id);
  }

  @Override
  public void callFirst() throws Exception {
    CompletableFuture<HttpResponse<String>> response = request.startFirst();
    Caller.awaitEnd(work.handedOver);
    assertThat(work.written).as("the first run's write").succeedsWithin(Patience.LIMIT);
    if (work.cell.ending() == Ending.CANCELLED && work.cell.front().isMvc()) {
      assertThat(response.get().statusCode()).as("the time-out's status").isEqualTo(503);
    } else if (work.cell.ending() == Ending.CANCELLED) {
      response.cancel(true);
      Caller.awaitEnd(work.served);
    }
    work.mayEnd.complete(null);
    Caller.awaitEnd(response);
    if (work.cell.front() == Front.KEY_ON_WEBFLUX) {
      Caller.awaitEnd(work.served);
    }
  }

  @Override
  public String retry() {
    return request.answer();
  }

  /** Opens the caller's transaction around a first request, and times a cancelled one out. */
  @Order(Ordered.HIGHEST_PRECEDENCE)
  static class OnMvc extends OncePerRequestFilter {

    @Override
    protected void doFilterInternal(
        HttpServletRequest request, HttpServletResponse response, FilterChain chain)
        throws IOException, ServletException {
      if (request.getHeader(FIRST) == null) {
        chain.doFilter(request, response);
        return;
      }
      Work work = Work.of(request.getHeader(FIRST));
      Runnable rest =
          () ->
              ThrowingConsumer.<FilterChain>of(next -> next.doFilter(request, response))
                  .accept(chain);
      try {
        CallersTransaction.aroundBlocking(work, rest);
      } catch (RuntimeException expected) {
        // Thrown on, it would cut an asynchronous request short, which is another ending.
        if (!request.isAsyncStarted()) {
          response.setStatus(500);
        }
      }
      if (work.cell.ending() == Ending.CANCELLED) {
        (work.cell.kind() == Kind.CALLABLE ? work.callableStarted : work.written).join();
        request.getAsyncContext().setTimeout(1);
      }
      work.handedOver.complete(null);
    }
  }

  /** Opens the caller's transaction around a first request. */
  @Order(Ordered.HIGHEST_PRECEDENCE)
  static class OnWebFlux implements WebFilter {

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
      String id = exchange.getRequest().getHeaders().getFirst(FIRST);
      if (id == null) {
        return chain.filter(exchange);
      }
      Work work = Work.of(id);
      work.handedOver.complete(null);
      return CallersTransaction.aroundReactive(work, chain.filter(exchange))
          .doOnError(
              expected -> exchange.getResponse().setStatusCode(HttpStatus.INTERNAL_SERVER_ERROR))
          .onErrorComplete()
          .doFinally(signal -> work.served.complete(null));
    }
  }
}
